#pragma once

#include "paddle/base/Files.h"

// Checkpoint retention: deletes older checkpoints once `newest` has been saved. Only files that the
// same run wrote are deleted, and a folder stays if it holds anything else.

namespace paddle {

/// Deletes the checkpoints that were saved on a signal.
void removeStoppedCheckpoints(const Path& newest);

/// Deletes all but the last `kept`, counting `newest`. With `wholePassesOnly`, mid-pass checkpoints
/// are neither counted nor deleted.
void keepLastCheckpoints(const Path& newest, int kept, bool wholePassesOnly);

}  // namespace paddle
