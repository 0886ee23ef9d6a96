#include "paddle/base/Files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "paddle/base/Interrupt.h"
#include "paddle/base/Leftovers.h"
#include "paddle/base/Permissions.h"
#include "paddle/base/SignalsBlocked.h"
#include "paddle/base/Text.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

/// Small enough to stay in cache between the checksum and the copy.
constexpr size_t kFilePiece = 1 << 18;

/// Such as /proc/self/fd/1, which /dev/stdout points to.
bool isInProc(const Path& path) {
  struct statfs system {};
  return ::statfs((path.parent_path() / ".").c_str(), &system) == 0 &&
         system.f_type == PROC_SUPER_MAGIC;
}

/// Where the links end, whether or not anything is there. A descriptor's link is not followed.
Path linkTarget(const Path& link) {
  constexpr int kMostLinks = 40;  // As in Linux.
  Path path = link;
  std::error_code absent;
  for (int links = 0; is_symlink(path, absent) && !isInProc(path); ++links) {
    if (links == kMostLinks) fail("cannot write {}: {}", link.string(), std::strerror(ELOOP));
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

bool isReplaceable(const Path& path) {
  std::error_code absent;
  const fs::file_status status = symlink_status(path, absent);
  return path.has_filename() && (!exists(status) || is_regular_file(status));
}

/// A locked file, so that nobody takes it for a leftover. Negative if errno has a reason.
int createStaging(const Path& staging, const Path& destination) {
  removeLeftoversOf(destination);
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

File::File(Path path, const char* mode, const char* verb)
    : path_(std::move(path)), verb_(verb), stream_(std::fopen(path_.c_str(), mode)) {
  if (!stream_) failWithErrno();
}

File::File(Path name, std::span<const char> bytes)
    : path_(std::move(name)),
      verb_("read"),
      stream_(::fmemopen(const_cast<char*>(bytes.data()), bytes.size(), "rb")),
      bytesInMemory_(bytes.size()) {
  if (!stream_) failWithErrno();
}

File::File(Path name, int descriptor)
    : path_(std::move(name)),
      verb_("write"),
      stream_(descriptor < 0 ? nullptr : ::fdopen(descriptor, "wb")) {
  if (!stream_) failWithErrno();
}

File File::standardOutput() {
  return {"the standard output", ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
}

void File::failWithErrno() const {
  const int reason = errno;
  const std::string message =
      fmt::format("cannot {} {}: {}", verb_, path_.string(), std::strerror(reason));
  if (reason == EPIPE) throw ClosedPipe(message);
  throw Error(message);
}

size_t File::bytesLeft() const {
  if (bytesInMemory_) return *bytesInMemory_ - ::ftello(stream_.get());
  struct stat status {};
  if (::fstat(::fileno(stream_.get()), &status) != 0) failWithErrno();
  return status.st_size - ::ftello(stream_.get());
}

void File::readBytes(void* bytes, size_t count) {
  if (count == 0 || std::fread(bytes, 1, count, stream_.get()) == count) return;
  if (std::ferror(stream_.get())) failWithErrno();
  fail("{} is cut short", path_.string());
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kFilePiece);
    written_.add(piece);
    if (std::fwrite(piece.data(), 1, piece.size(), stream_.get()) != piece.size()) failWithErrno();
    bytes.remove_prefix(piece.size());
  }
}

uint64_t File::readChecksum(size_t limit) {
  Checksum checksum;
  std::vector<char> piece(kFilePiece);
  while (const size_t count =
             std::fread(piece.data(), 1, std::min(piece.size(), limit), stream_.get())) {
    checksum.add({piece.data(), count});
    limit -= count;
  }
  if (std::ferror(stream_.get())) failWithErrno();
  return checksum.value();
}

void File::skip(int64_t bytes) {
  if (::fseeko(stream_.get(), bytes, SEEK_CUR) != 0) failWithErrno();
}

// Any other failure comes from a file system without locks, where there is nothing to be done.
bool File::tryLock() {
  return ::flock(::fileno(stream_.get()), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

void File::flush() {
  if (std::fflush(stream_.get()) != 0) failWithErrno();
}

void File::sync() {
  flush();
  if (::fsync(::fileno(stream_.get())) != 0) failWithErrno();
}

std::string readFile(const Path& path) {
  const File file = File::open(path);
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  while (const size_t count = std::fread(piece.data(), 1, piece.size(), file.stream_.get())) {
    bytes.append(piece.data(), count);
  }
  if (std::ferror(file.stream_.get())) file.failWithErrno();
  return bytes;
}

void writeFile(const Path& path, std::string_view bytes) {
  File file = File::create(path);
  file.write(bytes);
  file.sync();
}

std::string readText(const Path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = readFile(path);
  if (text.find('\0') != std::string::npos) {
    fail("{} is not plain text; if it is UTF-16, save it as UTF-8", path.string());
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::vector<std::string> readList(const Path& path) {
  std::string text = readText(path);
  std::replace(text.begin(), text.end(), '\r', '\n');

  std::vector<std::string> entries;
  for (const std::string_view line : split(text, '\n')) {
    if (!trimmed(line).empty()) entries.emplace_back(trimmed(line));
  }
  return entries;
}

void createFolder(const Path& folder) {
  std::error_code problem;
  fs::create_directories(folder, problem);
  if (problem) fail("cannot create the folder {}: {}", folder.string(), problem.message());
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

}  // namespace paddle
