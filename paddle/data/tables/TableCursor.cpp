#include "paddle/data/tables/TableCursor.h"

#include <strings.h>

#include <cmath>

#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

bool meansTotal(std::string_view cell) {
  if (cell.empty() || isDigit(cell[0])) return false;
  constexpr std::array<std::string_view, 5> kWords{"total", "total:", "totals", "grand total",
                                                   "sum"};
  return std::ranges::any_of(kWords, [&](std::string_view word) {
    return cell.size() == word.size() && strncasecmp(cell.data(), word.data(), word.size()) == 0;
  });
}

}  // namespace

bool TableCursor::next() {
  if (nextSample()) {
    isCalledTotal_ = meansTotal(row_.front()) && !table_->layout.isArrow() && !lacksTarget();
    return true;
  }
  if (std::exchange(isCalledTotal_, false) && !table_->isForPrediction) rejectTotalsRow();
  return false;
}

bool TableCursor::nextRow() {
  if (rowsWaiting_ == 0) {
    if (!rows_->next(row_)) return false;
    if (table_->keepsBlankLines && rows_->location().blankLinesAbove > 0) {
      rowsWaiting_ = rows_->location().blankLinesAbove + 1;
      waiting_ = row_;
    }
  }
  if (rowsWaiting_ > 0) row_ = --rowsWaiting_ == 0 ? waiting_ : Cells();
  line_ = rows_->location().line - rowsWaiting_;
  return true;
}

bool TableCursor::nextSample() {
  const SniffedDialect& dialect = table_->layout.dialect();
  while (dialect.width > 0 && nextRow()) {
    if (line_ < dialect.firstLine) continue;
    if (table_->layout.isArrow()) {
      // Every row is a sample, and has all its cells.
    } else if (areAllEmpty(row_)) {
      if (!table_->keepsEmptyRows) continue;
      row_.assign(dialect.width + dialect.spareCells, {});
    } else {
      // Files that were joined end to end repeat their header.
      if (dialect.width > 1 && !dialect.header.empty() && std::ssize(row_) >= dialect.width &&
          std::equal(row_.begin(), row_.begin() + dialect.width, dialect.header.begin())) {
        continue;
      }
      if (dialect.hasRowNames) row_.erase(row_.begin());
      if (std::ssize(row_) != table_->maxCells) normalizeWidth();
    }
    cells_ = row_;
    ++number_;
    return true;
  }
  return false;
}

void TableCursor::normalizeWidth() {
  const int64_t width = table_->layout.width();
  if (std::ssize(row_) > table_->maxCells) {
    const bool hasTabs = table_->layout.dialect().format.separator == '\t';
    if (areAllEmpty(std::span(row_).subspan(width))) {
      row_.resize(width);
    } else if (hasTabs && std::ssize(row_) - std::ranges::count(row_, "") == width) {
      std::erase(row_, "");  // Runs of tabs line this row up.
    }
  }
  const int64_t count = std::ssize(row_);
  if (count < table_->minCells || count > table_->maxCells) {
    fail("{} (sample {}): the table has {} columns, but the row that begins '{:.40}' has {}{}",
         location(), number_ + 1, width, row_.empty() ? "" : row_.front(), count,
         count > width ? ". A cell that holds the separator needs quotes around it" : "");
  }
  row_.resize(table_->maxCells);
}

/// Fails if the last row, which is called "total" or the like, holds the sums of the others.
void TableCursor::rejectTotalsRow() const {
  std::vector<int32_t> positions;
  for (const Table::Input& input : table_->inputs) {
    if (input.kind == TableInput::NUMBERS)
      positions.insert(positions.end(), input.positions.begin(), input.positions.end());
  }
  if (positions.empty() || number_ < 3) return;

  std::vector<double> above(positions.size());
  std::vector<double> last(positions.size());
  TableCursor cursor(*table_);
  while (cursor.nextSample()) {
    for (size_t i = 0; i < positions.size(); ++i) {
      above[i] += last[i];
      last[i] = parseCellNumber(cursor.cell(positions[i]), decimal()).value_or(0);
    }
  }
  const auto isSum = [](double total, double sum) {
    return total == 0 || std::abs(total - sum) <= 1e-4 * std::abs(sum);
  };
  if (std::ranges::equal(last, above, isSum) && std::ranges::count(last, 0) < std::ssize(last))
    fail("{}: the last row holds the totals of the others, not a sample; delete it", location());
}

}  // namespace paddle
