#include "paddle/base/StagedFiles.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "paddle/base/Interrupt.h"
#include "paddle/base/SignalsBlocked.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLeftoverEnding = ".1a2b3c4d.new";

/// `.NAME`, cut so that the ending fits in the 255 bytes of a file name.
std::string hiddenStem(const Path& path) { return "." + path.filename().string().substr(0, 200); }

/// The `.NAME` of a leftover, or nothing for any other file.
std::optional<std::string> stemOfLeftover(const Path& name) {
  const std::string tag = name.stem().extension();
  const bool isLeftover = name.native().starts_with('.') &&
                          (name.extension() == ".new" || name.extension() == ".old") &&
                          tag.size() + name.extension().native().size() == kLeftoverEnding.size() &&
                          tag.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
  return isLeftover ? std::optional(name.stem().stem().string()) : std::nullopt;
}

void removeUnlessLocked(const Path& leftover) {
  const int descriptor = ::open(leftover.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  std::error_code ignored;
  if (::flock(descriptor, LOCK_SH | LOCK_NB) == 0) std::filesystem::remove_all(leftover, ignored);
  ::close(descriptor);
}

void removeLeftoversIn(const Path& folder, const std::optional<std::string>& wantedStem) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder / ".", ignored)) {
    const std::optional<std::string> stem = stemOfLeftover(entry.path().filename());
    if (stem && (!wantedStem || stem == wantedStem)) removeUnlessLocked(entry.path());
  }
}

/// With an ACL, the mode's group bits only limit its entries, so neither is right without the
/// other.
void copyAcl(const Path& original, const Path& copy) {
  constexpr const char* kAcl = "system.posix_acl_access";
  std::vector<char> acl(XATTR_SIZE_MAX);
  const ssize_t size = ::getxattr(original.c_str(), kAcl, acl.data(), acl.size());
  size > 0 ? ::setxattr(copy.c_str(), kAcl, acl.data(), size, 0)
           : ::removexattr(copy.c_str(), kAcl);
}

/// Gives `copy` the owner, group, mode and ACL of `original`, as far as we may. If the group cannot
/// be kept, the new one gets no access. Failures are ignored: some file systems have no owners or
/// modes, and the copy starts out private.
void copyPermissions(const Path& original, const Path& copy) {
  constexpr auto kSameOwner = static_cast<uid_t>(-1);
  struct stat status {};
  if (::stat(original.c_str(), &status) != 0) return;
  const bool keepsGroup = ::chown(copy.c_str(), status.st_uid, status.st_gid) == 0 ||
                          ::chown(copy.c_str(), kSameOwner, status.st_gid) == 0;
  if (keepsGroup) copyAcl(original, copy);
  ::chmod(copy.c_str(), status.st_mode & (keepsGroup ? ALLPERMS : ALLPERMS & ~S_IRWXG));
}

/// Whether `path` is in procfs, as is /proc/self/fd/1, which /dev/stdout points to.
bool isInProc(const Path& path) {
  struct statfs system {};
  return ::statfs((path.parent_path() / ".").c_str(), &system) == 0 &&
         system.f_type == PROC_SUPER_MAGIC;
}

/// The end of a chain of symlinks, which need not exist. A link in procfs is not followed.
Path linkTarget(const Path& link) {
  constexpr int kMaxLinks = 40;  // As in Linux.
  Path path = link;
  std::error_code absent;
  for (int links = 0; is_symlink(path, absent) && !isInProc(path); ++links) {
    if (links == kMaxLinks) fail("cannot write {}: {}", link.string(), std::strerror(ELOOP));
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

bool isReplaceable(const Path& path) {
  std::error_code absent;
  const fs::file_status status = symlink_status(path, absent);
  return path.has_filename() && (!exists(status) || is_regular_file(status));
}

/// Creates the hidden file, and locks it so that nobody takes it for a leftover. Returns its
/// descriptor, or −1 with the reason in errno.
int createStaging(const Path& staging, const Path& destination) {
  removeLeftoversIn(destination.parent_path(), hiddenStem(destination));
  std::error_code absent;
  const mode_t mode = exists(destination, absent) ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  while (true) {
    const SignalsBlocked untilListed;
    const int descriptor = ::open(staging.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0) return descriptor;
    ::flock(descriptor, LOCK_EX);
    if (exists(staging, absent)) {
      deleteIfKilled(staging.c_str());
      return descriptor;
    }
    ::close(descriptor);  // Another writer cleared it away before we had the lock.
  }
}

/// Makes the folder's entries survive a power cut, on file systems that can promise it.
void syncFolder(const Path& folder) {
  const int descriptor = ::open((folder / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

void moveIntoPlace(const Path& from, const Path& to) {
  std::error_code problem;
  fs::rename(from, to, problem);
  if (problem) fail("cannot write {}: {}", to.string(), problem.message());
}

}  // namespace

Path hiddenSibling(const Path& path, std::string_view suffix) {
  return path.parent_path() /
         fmt::format("{}.{:08x}.{}", hiddenStem(path), std::random_device()(), suffix);
}

StagedFile::StagedFile(const Path& destination)
    : destination_(linkTarget(destination)),
      staging_(isReplaceable(destination_) ? hiddenSibling(destination_, "new") : Path()),
      file_(staging_.empty() ? File::append(destination)
                             : File(destination, createStaging(staging_, destination_))) {}

StagedFile::~StagedFile() {
  ::unlink(staging_.c_str());
  keepIfKilled(staging_.c_str());
}

void StagedFile::publish() {
  if (staging_.empty()) return file_.flush();
  copyPermissions(destination_, staging_);
  file_.sync();
  moveIntoPlace(staging_, destination_);
}

StagedFolder::StagedFolder(const Path& destination)
    : destination_(linkTarget(destination)), staging_(hiddenSibling(destination_, "new")) {
  createFolder(destination_.parent_path() / ".");
  if (::mkdir(staging_.c_str(), exists(destination_) ? S_IRWXU : ACCESSPERMS) != 0) {
    const char* reason = std::strerror(errno);
    fail("cannot create the folder {}: {}", destination.string(), reason);
  }
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

void StagedFolder::publish() {
  for (const auto& entry : fs::recursive_directory_iterator(staging_)) {
    const Path old = destination_ / entry.path().lexically_relative(staging_);
    if (std::error_code absent; entry.symlink_status().type() == status(old, absent).type())
      copyPermissions(old, entry.path());
  }
  if (is_directory(destination_)) copyPermissions(destination_, staging_);
  syncFolder(staging_);
  // The exchange fails if there is nothing to replace, and on NFS.
  if (::renameat2(AT_FDCWD, staging_.c_str(), AT_FDCWD, destination_.c_str(), RENAME_EXCHANGE) !=
      0) {
    const Path old = hiddenSibling(destination_, "old");
    if (exists(destination_)) moveIntoPlace(destination_, old);
    moveIntoPlace(staging_, destination_);
    staging_ = old;
  }
  syncFolder(destination_.parent_path());
}

void removeFolder(const Path& folder) {
  if (!fs::exists(folder)) return;
  const Path hidden = hiddenSibling(folder, "old");
  std::error_code problem;
  fs::rename(folder, hidden, problem);
  if (!problem) fs::remove_all(hidden, problem);
  if (problem) fail("cannot delete {}: {}", folder.string(), problem.message());
}

void removeLeftovers(const Path& folder) { removeLeftoversIn(folder, std::nullopt); }

}  // namespace paddle
