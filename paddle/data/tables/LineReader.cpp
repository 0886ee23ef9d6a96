#include "paddle/data/tables/LineReader.h"

#include <utility>

#include "paddle/base/Error.h"

namespace paddle {

std::optional<std::string_view> LineReader::next() {
  lineStart_ = nextStart_;
  size_t end = text_.find('\n', lineStart_);
  while (end == std::string::npos) {
    discardConsumed();
    const size_t searched = text_.size();
    if (searched - lineStart_ > kLongestLine)
      fail("{}, line {}: it is longer than {} MiB", path_, number_ + 1, kLongestLine >> 20);
    if (!readMore()) {
      if (text_.size() == lineStart_) return std::nullopt;
      text_ += '\n';
    }
    end = text_.find('\n', searched);
  }
  nextStart_ = end + 1;

  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view line(&text_[lineStart_], end - lineStart_);
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (++number_ == 1 && line.substr(0, 16).find('\0') != std::string_view::npos) {
    fail(
        "{} is not plain text. If it is UTF-16 or a workbook, save it as CSV in UTF-8, or give "
        "define_table_sources its encoding=",
        path_);
  }
  return line;
}

std::string_view LineReader::held() const {
  const size_t start = held_ ? held_->start : nextStart_;
  return std::string_view(text_).substr(start, nextStart_ - start);
}

void LineReader::rewind() {
  if (!held_) return;
  nextStart_ = held_->start;
  number_ = held_->number - 1;
  release();
}

void LineReader::discardConsumed() {
  const size_t count = held_ ? std::exchange(held_->start, 0) : lineStart_;
  text_.erase(0, count);
  nextStart_ = lineStart_ -= count;
}

bool LineReader::readMore() {
  const size_t old = text_.size();
  text_.append(std::exchange(waitingReturns_, 0), '\r');
  const size_t start = text_.size();
  text_.resize(start + readSize_.next());
  const size_t count = stream_->read(std::span(text_).subspan(start));
  text_.resize(start + count);
  for (; count > 0 && waitingReturns_ < 2 && text_.ends_with('\r'); ++waitingReturns_)
    text_.pop_back();
  normalizeLineEndings(old);
  return count > 0 || start > old;
}

void LineReader::normalizeLineEndings(size_t from) {
  std::string_view rest = std::string_view(text_).substr(from);
  char* kept = text_.data() + from;
  for (size_t at = rest.find('\r'); at != std::string_view::npos; at = rest.find('\r')) {
    const std::string_view end = rest.substr(at);
    const size_t length = end.starts_with("\r\n") ? 2 : end.starts_with("\r\r\n") ? 3 : 1;
    std::char_traits<char>::move(kept, rest.data(), at);
    kept += at;
    *kept++ = '\n';
    rest.remove_prefix(at + length);
  }
  text_.erase(kept - text_.data(), rest.data() - kept);
}

}  // namespace paddle
