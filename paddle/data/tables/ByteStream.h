#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace paddle {

/// A file to read as text.
struct TextFile {
  std::string path;
  std::string encoding;                   // An iconv name. Empty for UTF-8.
  std::optional<std::string_view> bytes;  // If it is in memory. The path is then only for messages.
};

/// A read size that doubles up to a limit. It starts small, since many files are opened only for
/// their first rows.
class GrowingReadSize {
 public:
  static constexpr size_t kLargest = 64 << 10;

  size_t next() { return size_ = std::min(2 * size_, kLargest); }

 private:
  size_t size_ = 256;
};

/// A sequential source of bytes.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Reads into `bytes`, which must have room for 64. Returns the count, or 0 at the end.
  virtual size_t read(std::span<char> bytes) = 0;
};

/// Opens a file as UTF-8 text. It may be compressed by gzip, bzip2, xz or zstd, or be the only file
/// in a zip or tar archive.
std::unique_ptr<ByteStream> openText(const TextFile& file);

}  // namespace paddle
