#include "paddle/base/Error.h"
#include "paddle/data/tables/CsvTokenizer.h"
#include "paddle/data/tables/LineReader.h"
#include "paddle/data/tables/NumberParsing.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

/// Judges whether the cells at one position of several lines look like a column, and not like prose
/// that was split at its commas.
class ColumnHeuristic {
 public:
  void add(std::string_view cell, const CsvFormat& format) {
    if (lines_++ == 0) first_ = cell;
    areNumbers_ = areNumbers_ && isWrittenNumber(cell);
    areKnown_ = areKnown_ && format.hasSeen(cell);
    areWords_ =
        areWords_ && !cell.empty() && !isWrittenNumber(cell) && std::ranges::none_of(cell, isBlank);
    recurs_ = recurs_ || (lines_ > 1 && (cell == first_ || cell == last_));
    last_ = cell;
  }

  bool isLikeColumn() const { return areNumbers_ || areKnown_ || (areWords_ && recurs_); }
  bool mayBeColumn() const { return areWords_; }

 private:
  int64_t lines_ = 0;
  std::string first_;
  std::string last_;
  bool areNumbers_ = true;
  bool areKnown_ = true;
  bool areWords_ = true;
  bool recurs_ = false;
};

/// Reads CSV rows, and tells cells that span lines from stray quotes.
class CsvRowReader : public RowReader {
 public:
  CsvRowReader(const TextFile& file, const CsvFormat& format)
      : lines_(file), format_(&format), tokenizer_(format), lookahead_(format) {}

  bool next(Cells& cells) override {
    location_ = {};
    for (; const auto line = lines_.next(); ++location_.blankLinesAbove) {
      location_.line = lines_.number();
      if (line->find('"') != std::string_view::npos) {
        splitQuoted(*line, cells);
        return true;
      }
      tokenizer_.splitUnquoted(*line, cells);
      if (cells.size() > 1 || !areAllEmpty(cells)) return true;
    }
    return false;
  }

 private:
  /// TSV files often have no quoting, and their cells hardly ever hold a tab.
  bool hasTabs() const { return format_->separator == '\t'; }

  void splitQuoted(std::string_view line, Cells& cells) {
    const bool isOpen =
        tokenizer_.begin(line, /*maySpanLines=*/true) == CsvTokenizer::kInsideQuotes;
    if ((isOpen || !isValid(tokenizer_)) && splitBackslashEscaped(line, cells)) return;
    if (isOpen) return splitOpenRow(cells);
    location_.needsQuotes = tokenizer_.needsQuotes() && !tokenizer_.hasStrayQuote();
    getCells(line, cells);
  }

  bool isValid(const CsvTokenizer& tokenizer) const {
    return !tokenizer.hasStrayQuote() &&
           (format_->usualCells == 0 || tokenizer.count() == format_->usualCells);
  }

  /// Tries the line with backslash-escaped quotes, as R's `write.table` writes them. False if it is
  /// still malformed.
  bool splitBackslashEscaped(std::string_view line, Cells& cells) {
    constexpr std::string_view kEscaped = "\\\"";
    size_t at = line.find(kEscaped);
    if (at == std::string_view::npos) return false;
    std::string doubled(line);
    for (; at != std::string_view::npos; at = line.find(kEscaped, at + 1)) doubled[at] = '"';
    lookahead_.begin(doubled, /*maySpanLines=*/false);
    if (isValid(lookahead_)) lookahead_.getCells(cells);
    return isValid(lookahead_);
  }

  void getCells(std::string_view line, Cells& cells) const {
    if (tokenizer_.count() < format_->usualCells && (tokenizer_.hasStrayQuote() || hasTabs())) {
      tokenizer_.splitAtEverySeparator(line, cells);
      if (cells.size() == format_->usualCells) return;
    }
    tokenizer_.getCells(cells);
  }

  /// Handles a line that leaves a quote open, which either starts a multi-line cell or is stray.
  void splitOpenRow(Cells& cells) {
    const size_t column = tokenizer_.count();
    lines_.hold();
    const bool isClosed = readToClosingQuote();
    if (isClosed && !areRows(lines_.held(), column)) {
      lines_.release();
      location_.spansLines = true;
      return tokenizer_.getCells(cells);
    }
    const bool isLastLine = lines_.number() == location_.line;
    lines_.rewind();
    const std::string_view line = lines_.next().value_or("");
    tokenizer_.begin(line, /*maySpanLines=*/false);
    getCells(line, cells);

    const bool isCutShort = isLastLine && column > 0 && column + 1 == cells.size();
    const bool isMistake = !isClosed && !hasTabs() && (format_->quotesProperly || isCutShort);
    if (format_->usualCells > 0 && (isMistake || cells.size() != format_->usualCells)) {
      fail("{}, line {}: a quote opens a cell, and none closes it. Inside quotes, write \" as \"\"",
           lines_.path(), location_.line);
    }
  }

  bool readToClosingQuote() {
    CsvTokenizer::Outcome outcome = CsvTokenizer::kInsideQuotes;
    while (outcome == CsvTokenizer::kInsideQuotes &&
           lines_.held().size() <= LineReader::kLongestLine) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) break;
      outcome = tokenizer_.add(*line);
    }
    return outcome == CsvTokenizer::kComplete;
  }

  /// Whether each of the lines is a row of its own, although two quotes pair up across them.
  bool areRows(std::string_view lines, size_t quotedColumn) {
    const size_t width = format_->usualCells;
    if (width == 0 || format_->quotesProperly) return false;
    if (width == 1) return !format_->hasHeader;

    const bool isProse = lines.find(std::string{format_->separator, ' '}) != lines.npos;
    std::vector<ColumnHeuristic> columns(width);
    Cells cells;
    for (size_t end = 0; !lines.empty(); lines.remove_prefix(end + 1)) {
      end = lines.find('\n');
      lookahead_.begin(lines.substr(0, end), /*maySpanLines=*/false);
      lookahead_.getCells(cells);
      if (cells.size() <= 1 && areAllEmpty(cells)) continue;
      if (cells.size() != width) return false;
      for (size_t i = 0; i < width; ++i) columns[i].add(cells[i], *format_);
    }
    if (quotedColumn < width) columns.erase(columns.begin() + static_cast<int64_t>(quotedColumn));
    if (hasTabs() || tokenizer_.count() != width ||
        std::ranges::any_of(columns, &ColumnHeuristic::isLikeColumn))
      return true;
    if (isProse || std::ranges::none_of(columns, &ColumnHeuristic::mayBeColumn)) return false;
    fail(
        "{}, lines {} to {}: they may be one row, or several with stray quotes. Take out the "
        "quotes, or the line breaks between them",
        lines_.path(), location_.line, lines_.number());
  }

  LineReader lines_;
  const CsvFormat* format_;
  CsvTokenizer tokenizer_;
  CsvTokenizer lookahead_;
};

}  // namespace

std::unique_ptr<RowReader> openCsv(const TextFile& file, const CsvFormat& format) {
  return std::make_unique<CsvRowReader>(file, format);
}

}  // namespace paddle
