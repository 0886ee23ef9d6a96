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

/// The bytes of a header that begins with `preamble`, which are the first kResumePreambleBytes.
size_t resumeHeaderBytes(std::string_view preamble);
inline constexpr size_t kResumePreambleBytes = 16;

/// Refuses a damaged header, and one of a later version. Version 1 is migrated.
ResumeState readResumeHeader(File& file);

/// After the header: refuses arrays that are cut short or damaged, and stays where it is.
void verifyResumeArrays(File& file, const ResumeState& state);

/// Nothing if the folder has no resume file, or a damaged one.
std::optional<ResumeState> readableStateIn(const Path& folder);

inline bool isVersion1(const ResumeState& state) { return !state.has_arrays_checksum(); }

}  // namespace paddle
