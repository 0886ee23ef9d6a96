#pragma once

#include <optional>

#include "paddle/base/Files.h"
#include "paddle/proto/ResumeState.pb.h"

// The header of a checkpoint's resume file. The updater's arrays follow it. See
// doc/reference/file-formats.md.

namespace paddle {

/// The header's size does not depend on the checksums in it, so it can be written again once they
/// are known.
void writeResumeHeader(File& file, const ResumeState& state);

/// The size of a header, given its first kResumePreambleBytes.
size_t resumeHeaderBytes(std::string_view preamble);
inline constexpr size_t kResumePreambleBytes = 16;

/// Fails on a damaged header or a later version. Version 1 is migrated.
ResumeState readResumeHeader(File& file);

/// Fails if the arrays after the header are truncated or damaged. It keeps the file position.
void verifyResumeArrays(File& file, const ResumeState& state);

/// The header of the folder's resume file, or nothing if that is missing or damaged.
std::optional<ResumeState> readableStateIn(const Path& folder);

inline bool isVersion1(const ResumeState& state) { return !state.has_arrays_checksum(); }

}  // namespace paddle
