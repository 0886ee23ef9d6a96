#pragma once

#include <optional>

#include "paddle/proto/ResumeState.pb.h"
#include "paddle/utils/Files.h"

// The front of a checkpoint's resume file. The updater's arrays follow it. See doc/formats.md.

namespace paddle {

void writeResumeHeader(File& file, const ResumeState& state);

/// Refuses a file of a later version, and one that does not hold what its header lists.
ResumeState readResumeHeader(File& file);

/// Nothing if the folder has no resume file.
std::optional<ResumeState> resumeStateIn(const Path& folder);

}  // namespace paddle
