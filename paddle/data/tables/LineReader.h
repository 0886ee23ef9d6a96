#pragma once

#include <optional>
#include <string_view>

#include "paddle/data/tables/ByteStream.h"

namespace paddle {

/// The lines of a text file. A line ends with LF, CRLF or CR, or with the CR CRLF that Python's
/// `csv` module can write on Windows.
class LineReader {
 public:
  static constexpr size_t kLongestLine = 64 << 20;

  explicit LineReader(const TextFile& file) : path_(file.path), stream_(openText(file)) {}
  explicit LineReader(std::string path) : LineReader(TextFile{.path = std::move(path)}) {}

  /// The next line, without its ending or a BOM. It is valid until the next call.
  std::optional<std::string_view> next();

  /// Marks the last line. It and the later ones stay buffered until `release` or `rewind`.
  void hold() { held_ = {lineStart_, number_}; }
  /// The lines since the mark, each ending with LF.
  std::string_view held() const;
  void release() { held_.reset(); }
  /// Returns to the mark.
  void rewind();

  const std::string& path() const { return path_; }
  /// The number of the last line, from 1.
  int64_t number() const { return number_; }

 private:
  struct Location {
    size_t start = 0;
    int64_t number = 0;
  };

  void discardConsumed();
  bool readMore();
  void normalizeLineEndings(size_t from);

  std::string path_;
  std::unique_ptr<ByteStream> stream_;
  GrowingReadSize readSize_;
  std::string text_;
  size_t lineStart_ = 0;
  size_t nextStart_ = 0;
  size_t waitingReturns_ = 0;  // CRs at the end of the last read, which an LF may follow.
  int64_t number_ = 0;
  std::optional<Location> held_;
};

}  // namespace paddle
