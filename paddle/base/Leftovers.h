#pragma once

#include "paddle/base/Files.h"

// What is being written has the name `.NAME.1a2b3c4d.new`, and what is being deleted
// `.NAME.1a2b3c4d.old`. A process that is killed leaves them behind.

namespace paddle {

/// A new name of that form beside `path`. `suffix` is "new" or "old".
Path hiddenSibling(const Path& path, std::string_view suffix);

/// Deletes all leftovers in `folder`, but for the StagedFiles of live processes. Nobody else may
/// have a StagedFolder there.
void removeLeftovers(const Path& folder);

/// Deletes only those that stood for `path`.
void removeLeftoversOf(const Path& path);

}  // namespace paddle
