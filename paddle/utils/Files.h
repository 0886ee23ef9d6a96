#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace paddle {

using Path = std::filesystem::path;

/// A binary file whose every failure is an Error with its path and the system's reason.
class File {
 public:
  static File open(const Path& path) { return {path, "rbe", "read"}; }
  static File create(const Path& path) { return {path, "wbe", "write"}; }
  static File append(const Path& path) { return {path, "abe", "write"}; }
  /// Reads `bytes`, which must outlive it. `name` is for messages.
  static File inMemory(Path name, std::span<const char> bytes) { return {std::move(name), bytes}; }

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
  void skip(size_t bytes);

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
  void readBytes(void* bytes, size_t count);
  [[noreturn]] void failWithErrno() const;

  Path path_;
  const char* verb_;
  std::unique_ptr<std::FILE, Closer> stream_;
  std::optional<size_t> bytesInMemory_;

  friend std::string readFile(const Path& path);
};

std::string readFile(const Path& path);
void writeFile(const Path& path, std::string_view bytes);

/// Without a BOM. It refuses a file that is not plain text.
std::string readText(const Path& path);
/// The lines of a list file, without a BOM, empty lines, or blanks around each.
std::vector<std::string> readList(const Path& path);

/// Creates the folder and its parents.
void createFolder(const Path& folder);

/// A file that is written under a hidden name, so that a failure leaves the old one as it was.
class StagedFile {
 public:
  explicit StagedFile(Path destination);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  File& file() { return file_; }
  void publish();

 private:
  Path destination_;
  File file_;
};

/// A folder that is filled under a hidden name, and then appears complete or not at all.
class StagedFolder {
 public:
  explicit StagedFolder(Path destination);
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  const Path& path() const { return staging_; }

  /// Puts the folder in place. One that is there already is replaced, also in a single step.
  void publish();

 private:
  Path destination_;
  Path staging_;
};

/// Deletes a folder, which disappears from under its name in a single step.
void removeFolder(const Path& folder);

}  // namespace paddle
