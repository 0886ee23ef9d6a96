#include "paddle/base/Files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "paddle/base/Text.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

/// Small enough to stay in cache between the checksum and the copy.
constexpr size_t kChunkBytes = 1 << 18;

void requireDifferentFiles(const Path& output, const Path& input) {
  if (std::error_code absent; !equivalent(output, input, absent)) return;
  fail("writing {} would replace the input {}; give the output another name", output.string(),
       input.string());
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
    const std::string_view piece = bytes.substr(0, kChunkBytes);
    written_.add(piece);
    if (std::fwrite(piece.data(), 1, piece.size(), stream_.get()) != piece.size()) failWithErrno();
    bytes.remove_prefix(piece.size());
    // Starts the disk early, so that `sync` has less to wait for. It does not apply to a pipe.
    constexpr size_t kWritebackBytes = 8 << 20;
    if ((bytesSinceWriteback_ += piece.size()) < kWritebackBytes) continue;
    ::sync_file_range(::fileno(stream_.get()), 0, 0, SYNC_FILE_RANGE_WRITE);
    bytesSinceWriteback_ = 0;
  }
}

uint64_t File::readChecksum(size_t limit) {
  Checksum checksum;
  std::vector<char> piece(kChunkBytes);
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

void requireNotAnInput(const Path& output, const std::vector<Path>& inputs) {
  std::error_code absent;
  if (!is_regular_file(output, absent)) return;
  for (const Path& input : inputs) {
    requireDifferentFiles(output, input);
    for (const auto& entry : fs::recursive_directory_iterator(
             input, fs::directory_options::skip_permission_denied, absent))
      requireDifferentFiles(output, entry.path());
  }
}

void writeToStandardOutput(std::string_view text) {
  File output = File::standardOutput();
  output.write(text);
  output.flush();
}

void reserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace paddle
