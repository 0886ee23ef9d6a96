#include "paddle/base/Error.h"
#include "paddle/data/tables/CsvTokenizer.h"
#include "paddle/data/tables/LineReader.h"
#include "paddle/data/tables/NumberParsing.h"

namespace paddle {
namespace {

/// Whether the cells that several lines have in one column look like a column's, and not like prose
/// that was cut at its commas.
class ColumnLikeness {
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

class CsvRows : public Rows {
 public:
  CsvRows(const TextFile& file, const CsvFormat& format)
      : lines_(file), format_(&format), cutter_(format), lookahead_(format) {}

  bool next(Cells& cells) override {
    place_ = {};
    for (; const auto line = lines_.next(); ++place_.blankLinesAbove) {
      place_.line = lines_.number();
      if (line->find('"') != std::string_view::npos) {
        cutQuoted(*line, cells);
        return true;
      }
      cutter_.cutUnquoted(*line, cells);
      if (cells.size() > 1 || !areAllEmpty(cells)) return true;
    }
    return false;
  }

 private:
  /// Many files with tabs quote nothing, and their cells hardly ever hold a tab.
  bool hasTabs() const { return format_->separator == '\t'; }

  void cutQuoted(std::string_view line, Cells& cells) {
    const bool isOpen = cutter_.begin(line, /*maySpanLines=*/true) == CsvTokenizer::kInsideQuotes;
    if ((isOpen || !isSound(cutter_)) && cutBackslashed(line, cells)) return;
    if (isOpen) return cutOpenRow(cells);
    place_.needsQuotes = cutter_.needsQuotes() && !cutter_.hasStrayQuote();
    getCells(line, cells);
  }

  bool isSound(const CsvTokenizer& cutter) const {
    return !cutter.hasStrayQuote() &&
           (format_->usualCells == 0 || cutter.count() == format_->usualCells);
  }

  /// R's `write.table` puts a backslash before a quote. False if that does not explain the line.
  bool cutBackslashed(std::string_view line, Cells& cells) {
    constexpr std::string_view kEscaped = "\\\"";
    size_t at = line.find(kEscaped);
    if (at == std::string_view::npos) return false;
    std::string doubled(line);
    for (; at != std::string_view::npos; at = line.find(kEscaped, at + 1)) doubled[at] = '"';
    lookahead_.begin(doubled, /*maySpanLines=*/false);
    if (isSound(lookahead_)) lookahead_.getCells(cells);
    return isSound(lookahead_);
  }

  void getCells(std::string_view line, Cells& cells) const {
    if (cutter_.count() < format_->usualCells && (cutter_.hasStrayQuote() || hasTabs())) {
      cutter_.cutAtEverySeparator(line, cells);
      if (cells.size() == format_->usualCells) return;
    }
    cutter_.getCells(cells);
  }

  /// The quote that the last line left open begins a cell of several lines, or else is a stray.
  void cutOpenRow(Cells& cells) {
    const size_t column = cutter_.count();
    lines_.hold();
    const bool isClosed = readToClosingQuote();
    if (isClosed && !areRows(lines_.held(), column)) {
      lines_.release();
      place_.spansLines = true;
      return cutter_.getCells(cells);
    }
    const bool isLastLine = lines_.number() == place_.line;
    lines_.rewind();
    const std::string_view line = lines_.next().value_or("");
    cutter_.begin(line, /*maySpanLines=*/false);
    getCells(line, cells);

    const bool isCutShort = isLastLine && column > 0 && column + 1 == cells.size();
    const bool isMistake = !isClosed && !hasTabs() && (format_->quotesProperly || isCutShort);
    if (format_->usualCells > 0 && (isMistake || cells.size() != format_->usualCells)) {
      fail("{}, line {}: a quote opens a cell, and none closes it. Inside quotes, write \" as \"\"",
           lines_.path(), place_.line);
    }
  }

  bool readToClosingQuote() {
    CsvTokenizer::Outcome outcome = CsvTokenizer::kInsideQuotes;
    while (outcome == CsvTokenizer::kInsideQuotes &&
           lines_.held().size() <= LineReader::kLongestLine) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) break;
      outcome = cutter_.add(*line);
    }
    return outcome == CsvTokenizer::kComplete;
  }

  /// Whether each of the lines is a row of its own, although two quotes pair up across them.
  bool areRows(std::string_view lines, size_t quotedColumn) {
    const size_t width = format_->usualCells;
    if (width == 0 || format_->quotesProperly) return false;
    if (width == 1) return !format_->hasHeader;

    const bool isProse = lines.find(std::string{format_->separator, ' '}) != lines.npos;
    std::vector<ColumnLikeness> columns(width);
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
    if (hasTabs() || cutter_.count() != width ||
        std::ranges::any_of(columns, &ColumnLikeness::isLikeColumn))
      return true;
    if (isProse || std::ranges::none_of(columns, &ColumnLikeness::mayBeColumn)) return false;
    fail(
        "{}, lines {} to {}: they may be one row, or several with stray quotes. Take out the "
        "quotes, or the line breaks between them",
        lines_.path(), place_.line, lines_.number());
  }

  LineReader lines_;
  const CsvFormat* format_;
  CsvTokenizer cutter_;
  CsvTokenizer lookahead_;
};

}  // namespace

std::unique_ptr<Rows> csvRows(const TextFile& file, const CsvFormat& format) {
  return std::make_unique<CsvRows>(file, format);
}

}  // namespace paddle
