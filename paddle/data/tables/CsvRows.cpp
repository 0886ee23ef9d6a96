#include <csv.h>

#include <algorithm>

#include "paddle/data/tables/LineReader.h"
#include "paddle/data/tables/Rows.h"
#include "paddle/utils/Error.h"

namespace paddle {
namespace {

/// libcsv, fed one row a line at a time.
class QuotedRow {
 public:
  enum State { kComplete, kInsideQuotes, kMalformed };

  explicit QuotedRow(char separator) {
    csv_init(&parser_, CSV_STRICT);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 64 << 10);
  }
  ~QuotedRow() { csv_free(&parser_); }
  QuotedRow(const QuotedRow&) = delete;
  QuotedRow& operator=(const QuotedRow&) = delete;

  State begin(std::string_view line) {
    csv_fini(&parser_, nullptr, nullptr, nullptr);
    text_.clear();
    ends_.clear();
    isComplete_ = false;
    return add(line);
  }

  State add(std::string_view line) {
    if (!parse(line) || !parse("\n")) return kMalformed;
    return isComplete_ ? kComplete : kInsideQuotes;
  }

  void appendTo(Cells& cells) const {
    size_t start = 0;
    for (const size_t end : ends_) {
      cells.push_back(withoutBlanks(std::string_view(text_).substr(start, end - start)));
      start = end;
    }
  }

 private:
  bool parse(std::string_view text) {
    const auto endCell = [](void* cell, size_t size, void* self) {
      auto& row = *static_cast<QuotedRow*>(self);
      row.ends_.push_back(row.text_.append(static_cast<const char*>(cell), size).size());
    };
    const auto endRow = [](int, void* self) { static_cast<QuotedRow*>(self)->isComplete_ = true; };
    return csv_parse(&parser_, text.data(), text.size(), endCell, endRow, this) == text.size();
  }

  csv_parser parser_{};
  std::string text_;
  std::vector<size_t> ends_;
  bool isComplete_ = false;
};

class CsvRows : public Rows {
 public:
  CsvRows(const std::string& path, char separator)
      : lines_(path), separator_(separator), quoted_(separator) {}

  bool next(Cells& cells) override {
    const auto isEmpty = [](std::string_view cell) { return cell.empty(); };
    while (const auto line = lines_.next()) {
      line_ = lines_.number();
      cells.clear();
      line->find('"') == std::string_view::npos ? cut(*line, cells) : unquote(*line, cells);
      if (separator_ == ' ') std::erase_if(cells, isEmpty);
      if (!std::ranges::all_of(cells, isEmpty)) return true;
    }
    return false;
  }

  int64_t line() const override { return line_; }

 private:
  /// Most lines have no quotes, and their cells need no copy.
  void cut(std::string_view line, Cells& cells) const {
    for (size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
      end = line.find(separator_);
      cells.push_back(withoutBlanks(line.substr(0, end)));
    }
  }

  /// For a line whose quotes are only text, such as the inches in `"disk",5" wide`.
  void cutDespiteQuotes(std::string_view line, Cells& cells) const {
    cut(line, cells);
    for (std::string_view& cell : cells) {
      if (cell.starts_with('"') && cell.find('"', 1) == cell.size() - 1)
        cell = withoutBlanks(cell.substr(1, cell.size() - 2));
    }
  }

  void unquote(std::string_view line, Cells& cells) {
    QuotedRow::State state = quoted_.begin(line);
    if (state == QuotedRow::kMalformed) return cutDespiteQuotes(line, cells);
    if (state == QuotedRow::kInsideQuotes && separator_ == '\t') {
      firstLine_ = line;
      if (isWholeTsvRow(firstLine_)) return cutDespiteQuotes(firstLine_, cells);
    }
    for (size_t length = 0; state != QuotedRow::kComplete;) {
      const auto more = state == QuotedRow::kInsideQuotes ? lines_.next() : std::nullopt;
      if (!more || (length += more->size() + 1) > LineReader::kLongestLine) {
        fail(
            "{}, line {}: a quote opens a cell, and none closes it. Inside quotes, write \" as "
            "\"\"",
            lines_.path(), line_);
      }
      state = quoted_.add(*more);
    }
    quoted_.appendTo(cells);
  }

  /// Many TSV files quote nothing, so a text may just begin with a quote. In a spreadsheet's cell
  /// of several lines there is no tab, and the next line is not a row like this one.
  bool isWholeTsvRow(std::string_view line) {
    if (!withoutBlanks(line.substr(line.rfind('\t') + 1)).starts_with('"')) return true;
    const auto following = lines_.next();
    if (!following) return true;
    lines_.unread();
    const auto tabs = std::ranges::count(line, '\t');
    return tabs > 0 && std::ranges::count(*following, '\t') == tabs &&
           !following->substr(0, following->find('\t')).ends_with('"');
  }

  LineReader lines_;
  char separator_;
  QuotedRow quoted_;
  std::string firstLine_;
  int64_t line_ = 0;
};

}  // namespace

std::unique_ptr<Rows> csvRows(const std::string& path, char separator) {
  return std::make_unique<CsvRows>(path, separator);
}

}  // namespace paddle
