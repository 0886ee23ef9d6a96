#pragma once

#include "paddle/base/Files.h"

namespace paddle {

/// Gives `copy` the owner, group, mode and ACL of `original`, as far as we may. If the group cannot
/// be kept, the new one gets no access.
void copyPermissions(const Path& original, const Path& copy);

}  // namespace paddle
