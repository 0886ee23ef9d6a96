#pragma once

#include "paddle/trainer/Session.h"

namespace paddle {

/// Fails if the output would overwrite something that the job reads, Python code, a
/// parameter file, or another of a checkpoint's own files.
void requireReplaceable(const Path& output, const Session& session);

/// The same for --model_file and each evaluator's result_file.
void requireReplaceableOutputs(const Session& session);

}  // namespace paddle
