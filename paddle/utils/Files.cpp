#include "paddle/utils/Files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "paddle/utils/Error.h"
#include "paddle/utils/Text.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

/// An unused hidden name beside `folder`. Whatever a killed run left there is deleted.
Path clearSibling(const Path& folder, std::string_view suffix) {
  Path sibling = folder.parent_path() / fmt::format(".{}.{}", folder.filename().string(), suffix);
  std::error_code ignored;
  fs::remove_all(sibling, ignored);
  return sibling;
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

void File::failWithErrno() const {
  const char* reason = std::strerror(errno);
  fail("cannot {} {}: {}", verb_, path_.string(), reason);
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
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) failWithErrno();
}

void File::skip(size_t bytes) {
  if (::fseeko(stream_.get(), static_cast<off_t>(bytes), SEEK_CUR) != 0) failWithErrno();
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

StagedFile::StagedFile(Path destination)
    : destination_(std::move(destination)),
      file_(File::create(clearSibling(destination_, "new"))) {}

StagedFile::~StagedFile() { std::remove(file_.path().c_str()); }

void StagedFile::publish() {
  file_.sync();
  moveIntoPlace(file_.path(), destination_);
}

StagedFolder::StagedFolder(Path destination)
    : destination_(std::move(destination)), staging_(clearSibling(destination_, "new")) {
  createFolder(staging_);
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

void StagedFolder::publish() {
  syncFolder(staging_);
  // The exchange fails if there is nothing to replace, and on NFS.
  if (::renameat2(AT_FDCWD, staging_.c_str(), AT_FDCWD, destination_.c_str(), RENAME_EXCHANGE) !=
      0) {
    removeFolder(destination_);
    moveIntoPlace(staging_, destination_);
  }
  syncFolder(destination_.parent_path());
}

void removeFolder(const Path& folder) {
  if (!fs::exists(folder)) return;
  const Path hidden = clearSibling(folder, "old");
  std::error_code problem;
  fs::rename(folder, hidden, problem);
  if (!problem) fs::remove_all(hidden, problem);
  if (problem) fail("cannot delete {}: {}", folder.string(), problem.message());
}

}  // namespace paddle
