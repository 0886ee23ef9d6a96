#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/base/Checksum.h"
#include "paddle/base/Error.h"

namespace paddle {

using Path = std::filesystem::path;

/// EPIPE: the reader of a pipe has exited, as `head` does.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

/// A binary file whose every failure is an Error with its path and the system's reason.
class File {
 public:
  static File open(const Path& path) { return {path, "rbe", "read"}; }
  static File create(const Path& path) { return {path, "wbe", "write"}; }
  static File append(const Path& path) { return {path, "abe", "write"}; }
  /// Overwrites an existing file from its start, without truncating it.
  static File update(const Path& path) { return {path, "r+be", "write"}; }
  /// Reads `bytes`, which must outlive it. `name` is for messages.
  static File inMemory(Path name, std::span<const char> bytes) { return {std::move(name), bytes}; }
  /// A duplicate of stdout, which a later redirection of stdout does not affect.
  static File standardOutput();

  const Path& path() const { return path_; }
  size_t bytesLeft() const;

  template <class T>
  void read(std::span<T> items) {
    readBytes(items.data(), items.size_bytes());
  }
  template <class T>
  void write(std::span<T> items) {
    write({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  }
  void write(std::string_view bytes);
  /// Backwards, if `bytes` is negative.
  void skip(int64_t bytes);
  /// Locks the file until it is closed. False if another process, or File, has the lock.
  bool tryLock();

  /// The XXH3-64 of all that `write` has been given.
  uint64_t checksum() const { return written_.value(); }
  /// Leaves what has been written so far out of `checksum`.
  void restartChecksum() { written_ = {}; }
  /// Reads to the end, or at most `limit` bytes, and gives their XXH3-64.
  uint64_t readChecksum(size_t limit = SIZE_MAX);

  /// Lets other processes see what has been written.
  void flush();
  /// Returns once everything written is on the disk.
  void sync();

 private:
  struct Closer {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  File(Path path, const char* mode, const char* verb);
  File(Path name, std::span<const char> bytes);
  /// Owns `descriptor`, for writing. If that is negative, errno says why.
  File(Path name, int descriptor);
  void readBytes(void* bytes, size_t count);
  [[noreturn]] void failWithErrno() const;

  Path path_;
  const char* verb_;
  std::unique_ptr<std::FILE, Closer> stream_;
  std::optional<size_t> bytesInMemory_;
  Checksum written_;
  size_t bytesSinceWriteback_ = 0;

  friend class StagedFile;
  friend std::string readFile(const Path& path);
};

std::string readFile(const Path& path);
void writeFile(const Path& path, std::string_view bytes);
inline uint64_t checksumOfFile(const Path& path) { return File::open(path).readChecksum(); }

/// The contents of a text file, without a BOM. It fails if the file is not plain text.
std::string readText(const Path& path);
/// The lines of a list file, without a BOM, empty lines, or blanks around each.
std::vector<std::string> readList(const Path& path);

/// Creates the folder and its parents.
void createFolder(const Path& folder);

/// Fails if `output` is one of the inputs, by any path or link. A folder among the inputs stands
/// for the files in it. Inputs that do not exist are ignored.
void requireNotAnInput(const Path& output, const std::vector<Path>& inputs);

/// Writes and flushes `text`. A failure is an Error, as with any File.
void writeToStandardOutput(std::string_view text);

/// Opens /dev/null as any of stdin, stdout and stderr that is closed, so that no other file gets
/// that descriptor. Writing to a closed stdout still fails.
void reserveStandardStreams();

}  // namespace paddle
