#include "paddle/data/tables/LineReader.h"

#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "paddle/utils/Error.h"

namespace paddle {

void LineReader::Closer::operator()(gzFile_s* file) const { gzclose(file); }

LineReader::LineReader(std::string path) : path_(std::move(path)) {
  file_.reset(gzopen(path_.c_str(), "rbe"));
  if (!file_) fail("cannot read {}: {}", path_, std::strerror(errno));
}

std::optional<std::string_view> LineReader::next() {
  lineStart_ = nextStart_;
  size_t end = text_.find('\n', lineStart_);
  while (end == std::string::npos) {
    text_.erase(0, lineStart_);
    lineStart_ = nextStart_ = 0;
    const size_t searched = text_.size();
    if (searched > kLongestLine)
      fail("{}, line {}: it is longer than {} MiB", path_, number_ + 1, kLongestLine >> 20);
    if (!readMore()) {
      if (text_.empty()) return std::nullopt;
      text_ += '\n';
    }
    end = text_.find('\n', searched);
  }
  nextStart_ = end + 1;

  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view line(&text_[lineStart_], end - lineStart_);
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (++number_ == 1 && line.substr(0, 16).find('\0') != std::string_view::npos)
    fail("{} is not plain text; if it is UTF-16 or a workbook, save it as CSV in UTF-8", path_);
  return line;
}

void LineReader::unread() {
  nextStart_ = lineStart_;
  --number_;
}

bool LineReader::readMore() {
  constexpr int kPiece = 64 << 10;
  const size_t old = text_.size();
  text_.resize(old + kPiece);
  const int count = gzread(file_.get(), &text_[old], kPiece);
  int status = Z_OK;
  const char* pathAndReason = gzerror(file_.get(), &status);
  if (status != Z_OK) fail("cannot read {}", pathAndReason);
  text_.resize(old + count);
  unifyLineEnds(old);
  return count > 0;
}

void LineReader::unifyLineEnds(size_t from) {
  if (!isAfterReturn_ && text_.find('\r', from) == std::string::npos) return;
  char* kept = &text_[from];
  bool isAfterReturn = isAfterReturn_;
  for (const char letter : std::string_view(text_).substr(from)) {
    if (letter != '\n' || !isAfterReturn) *kept++ = letter == '\r' ? '\n' : letter;
    isAfterReturn = letter == '\r';
  }
  isAfterReturn_ = isAfterReturn;
  text_.resize(kept - text_.data());
}

}  // namespace paddle
