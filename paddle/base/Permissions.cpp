#include "paddle/base/Permissions.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace paddle {
namespace {

/// With an ACL, the mode's group bits only limit its entries, so neither is right without the
/// other.
void copyAcl(const Path& original, const Path& copy) {
  constexpr const char* kAcl = "system.posix_acl_access";
  std::vector<char> acl(XATTR_SIZE_MAX);
  const ssize_t size = ::getxattr(original.c_str(), kAcl, acl.data(), acl.size());
  size > 0 ? ::setxattr(copy.c_str(), kAcl, acl.data(), size, 0)
           : ::removexattr(copy.c_str(), kAcl);
}

}  // namespace

// Failures pass: some file systems have no owners or modes, and the copy starts out private.
void copyPermissions(const Path& original, const Path& copy) {
  constexpr auto kSameOwner = static_cast<uid_t>(-1);
  struct stat status {};
  if (::stat(original.c_str(), &status) != 0) return;
  const bool keepsGroup = ::chown(copy.c_str(), status.st_uid, status.st_gid) == 0 ||
                          ::chown(copy.c_str(), kSameOwner, status.st_gid) == 0;
  if (keepsGroup) copyAcl(original, copy);
  ::chmod(copy.c_str(), status.st_mode & (keepsGroup ? ALLPERMS : ALLPERMS & ~S_IRWXG));
}

}  // namespace paddle
