#include "paddle/data/tables/CsvTokenizer.h"

#include "paddle/data/tables/ByteScan.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {

size_t CsvTokenizer::findSeparator(std::string_view text) const {
  if (separator_ != ' ') return std::min(text.find(separator_), text.size());
  return std::ranges::find_if(text, isBlank) - text.begin();
}

[[gnu::flatten]] void CsvTokenizer::splitUnquoted(std::string_view line, Cells& cells) const {
  const char separator = separator_;
  if (separator == ' ') {
    cells.clear();
    for (line = trimBlanks(line); !line.empty();) cells.push_back(takeFirstWord(line));
    return;
  }
  const auto isSeparator = [=](ByteVector c) { return c == static_cast<signed char>(separator); };
  // The last row's cells are overwritten, since this one most likely has as many.
  size_t count = 0;
  const char* start = line.data();
  forEachByteMask(line, isSeparator, [&](size_t offset, uint64_t mask) {
    const size_t needed = count + std::popcount(mask);
    if (cells.size() < needed) cells.resize(needed);
    std::string_view* next = cells.data() + count;
    forEachSetBit(mask, [&](int index) {
      const char* end = line.data() + offset + index;
      *next++ = {start, end};
      start = end + 1;
    });
    count = needed;
  });
  cells.resize(count + 1);
  cells.back() = {start, line.data() + line.size()};
  if (hasAnyByte(line, [=](ByteVector c) { return (c >= 0) & (c <= ' ') & ~isSeparator(c); }))
    std::ranges::transform(cells, cells.begin(), trimBlanks);
  if (mergesSeparators_) std::erase(cells, "");
}

void CsvTokenizer::splitAtEverySeparator(std::string_view line, Cells& cells) const {
  splitUnquoted(line, cells);
  for (std::string_view& cell : cells) {
    if (cell.starts_with('"') && cell.find('"', 1) == cell.size() - 1)
      cell = trimBlanks(cell.substr(1, cell.size() - 2));
  }
}

CsvTokenizer::Outcome CsvTokenizer::begin(std::string_view line, bool maySpanLines) {
  text_.clear();
  ends_.clear();
  hasStrayQuote_ = needsQuotes_ = false;
  return splitFrom(line, maySpanLines);
}

CsvTokenizer::Outcome CsvTokenizer::add(std::string_view line) {
  text_ += '\n';
  if (!takeQuoted(line)) return kInsideQuotes;
  const size_t end = findSeparator(line);
  if (!trimBlanks(line.substr(0, end)).empty()) return kMalformed;
  ends_.push_back(text_.size());
  return end == line.size() ? kComplete : splitFrom(line.substr(end + 1), /*maySpanLines=*/true);
}

CsvTokenizer::Outcome CsvTokenizer::splitFrom(std::string_view line, bool maySpanLines) {
  for (;;) {
    while (!line.empty() && isBlank(line[0]) && (line[0] != separator_ || mergesSeparators_))
      line.remove_prefix(1);
    if (line.empty() && mergesSeparators_) return kComplete;

    const size_t start = text_.size();
    size_t quoted = 0;  // The length up to the closing quote.
    if (line.starts_with('"')) {
      std::string_view rest = line.substr(1);
      if (takeQuoted(rest)) quoted = line.size() - rest.size();
      if (quoted == 0 && maySpanLines) return kInsideQuotes;
    }
    const size_t end = quoted + findSeparator(line.substr(quoted));
    if (quoted > 0 && trimBlanks(line.substr(quoted, end - quoted)).empty()) {
      const std::string_view cell = std::string_view(text_).substr(start);
      needsQuotes_ = needsQuotes_ || cell.size() + 2 < quoted || findSeparator(cell) < cell.size();
    } else {
      hasStrayQuote_ = hasStrayQuote_ || line.starts_with('"');
      text_.resize(start);
      text_ += line.substr(0, end);
    }
    ends_.push_back(text_.size());
    if (end == line.size()) return kComplete;
    line.remove_prefix(end + 1);
  }
}

/// Moves what is inside the quotes to the cell. False if they are not closed.
bool CsvTokenizer::takeQuoted(std::string_view& text) {
  for (size_t at = text.find('"'); at != std::string_view::npos; at = text.find('"')) {
    text_ += text.substr(0, at);
    text.remove_prefix(at + 1);
    if (!text.starts_with('"')) return true;
    text_ += '"';
    text.remove_prefix(1);
  }
  text_ += text;
  return false;
}

void CsvTokenizer::getCells(Cells& cells) const {
  cells.clear();
  size_t start = 0;
  for (const size_t end : ends_) {
    cells.push_back(trimBlanks(std::string_view(text_).substr(start, end - start)));
    start = end;
  }
}

}  // namespace paddle
