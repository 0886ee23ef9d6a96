#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace paddle {

/// The lines of a text file, gzipped or not. A line ends with LF, CRLF or CR.
class LineReader {
 public:
  static constexpr size_t kLongestLine = 64 << 20;

  explicit LineReader(std::string path);

  /// Without its end or a BOM. It lasts until the next call.
  std::optional<std::string_view> next();
  /// Has `next` return its last line once more.
  void unread();

  const std::string& path() const { return path_; }
  /// That of the last line, from 1.
  int64_t number() const { return number_; }

 private:
  struct Closer {
    void operator()(gzFile_s* file) const;
  };

  bool readMore();
  void unifyLineEnds(size_t from);

  std::string path_;
  std::unique_ptr<gzFile_s, Closer> file_;
  std::string text_;
  size_t lineStart_ = 0;
  size_t nextStart_ = 0;
  bool isAfterReturn_ = false;
  int64_t number_ = 0;
};

}  // namespace paddle
