#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>

namespace paddle {

/// A file to read as text.
struct TextFile {
  std::string path;
  std::string encoding;  // By iconv's name. Empty for UTF-8.
};

/// How much to read at once. It starts small, since many files are opened only for their first
/// rows.
class PieceSize {
 public:
  static constexpr size_t kLargest = 64 << 10;

  size_t next() { return size_ = std::min(2 * size_, kLargest); }

 private:
  size_t size_ = 256;
};

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Fills the start of `bytes`, which has room for 64 or more. Returns how many, or 0 at the end.
  virtual size_t read(std::span<char> bytes) = 0;
};

/// The file's text in UTF-8. It may be compressed by gzip, bzip2, xz or zstd, or be the only file
/// in a zip or tar archive.
std::unique_ptr<ByteStream> openText(const TextFile& file);

}  // namespace paddle
