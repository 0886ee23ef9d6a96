#pragma once

#include "paddle/base/Files.h"

// Deleting checkpoints that the one just saved, `newest`, has made needless. Only the files that
// its own run wrote are deleted; a folder with anything else in it stays for that.

namespace paddle {

/// Those that a signal caused.
void removeStoppedCheckpoints(const Path& newest);

/// All but the last `kept`, which counts `newest`. With `wholePassesOnly`, the saves inside passes
/// neither count nor go.
void keepLastCheckpoints(const Path& newest, int kept, bool wholePassesOnly);

}  // namespace paddle
