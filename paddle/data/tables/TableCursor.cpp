#include "paddle/data/tables/TableCursor.h"

#include <glog/logging.h>
#include <strings.h>

#include <cmath>

#include "paddle/data/tables/Classes.h"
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
    isCalledTotal_ = meansTotal(cells_.front()) && !lacksTarget();
    return true;
  }
  if (std::exchange(isCalledTotal_, false) && !table_->isForPrediction) refuseTotals();
  return false;
}

bool TableCursor::nextRow() {
  if (rowsWaiting_ == 0) {
    if (!rows_->next(cells_)) return false;
    if (table_->keepsBlankLines && rows_->place().blankLinesAbove > 0) {
      rowsWaiting_ = rows_->place().blankLinesAbove + 1;
      waiting_ = cells_;
    }
  }
  if (rowsWaiting_ > 0) cells_ = --rowsWaiting_ == 0 ? waiting_ : Cells();
  line_ = rows_->place().line - rowsWaiting_;
  return true;
}

bool TableCursor::nextSample() {
  const SniffedFile& shape = table_->layout.shape();
  while (shape.width > 0 && nextRow()) {
    if (line_ < shape.firstLine) continue;
    if (areAllEmpty(cells_)) {
      if (!table_->keepsEmptyRows) continue;
      cells_.assign(shape.width + shape.spareCells, {});
    } else {
      // Files that were joined end to end repeat their header.
      if (shape.width > 1 && !shape.header.empty() && std::ssize(cells_) >= shape.width &&
          std::equal(cells_.begin(), cells_.begin() + shape.width, shape.header.begin())) {
        continue;
      }
      if (shape.hasRowNames) cells_.erase(cells_.begin());
      if (std::ssize(cells_) != table_->mostCells) settleWidth();
    }
    ++number_;
    return true;
  }
  return false;
}

void TableCursor::settleWidth() {
  const int64_t width = table_->layout.width();
  if (std::ssize(cells_) > table_->mostCells) {
    const bool hasTabs = table_->layout.shape().format.separator == '\t';
    if (areAllEmpty(std::span(cells_).subspan(width))) {
      cells_.resize(width);
    } else if (hasTabs && std::ssize(cells_) - std::ranges::count(cells_, "") == width) {
      std::erase(cells_, "");  // Runs of tabs line this row up.
    }
  }
  const int64_t count = std::ssize(cells_);
  if (count < table_->fewestCells || count > table_->mostCells) {
    fail("{} (sample {}): the table has {} columns, but the row that begins '{:.40}' has {}{}",
         place(), number_ + 1, width, cells_.empty() ? "" : cells_.front(), count,
         count > width ? ". A cell that holds the separator needs quotes around it" : "");
  }
  cells_.resize(table_->mostCells);
}

bool TableCursor::lacksTarget() const {
  for (const Table::Input& input : table_->inputs) {
    if (!input.isRequired) continue;
    const auto isGap = [&](int32_t position) {
      const std::string_view cell = cells_[position];
      if (input.kind != TableInput::CLASS) return isMissing(cell);
      return isMissingLabel(cell) && std::ranges::count(input.namesLikeGaps, folded(cell)) == 0;
    };
    if (std::ranges::any_of(input.positions, isGap)) return true;
  }
  return false;
}

/// The last row is a sample, whatever it is called, unless its numbers are the sums of the others.
void TableCursor::refuseTotals() const {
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
    fail("{}: the last row holds the totals of the others, not a sample; delete it", place());
}

std::string TableCursor::place() const {
  return fmt::format("{}, line {}", table_->layout.path(), line_);
}

void TableCursor::failInCell(size_t input, int32_t position, std::string_view problem) const {
  const std::vector<std::string>& header = table_->layout.header();
  const bool mayBeHeader = number_ == 1 && header.empty();
  fail("{} (sample {}), column {}, slot '{}': {}{}", place(), number_,
       header.empty() ? std::to_string(position) : fmt::format("'{}'", header[position]),
       table_->inputs[input].layer, problem,
       mayBeHeader ? ". If that line is a header, give header=True" : "");
}

void Omissions::add(const TableCursor& cursor, std::string_view cell) {
  if (count_++ > 0) return;
  first_ = cell.empty() ? cursor.place() : fmt::format("'{:.40}' in {}", cell, cursor.place());
}

void Omissions::log(std::string_view what) const {
  LOG_IF(WARNING, count_ > 0) << what << ": " << count_ << (count_ > 1 ? ", the first " : ", ")
                              << (first_.starts_with('\'') ? "" : "in ") << first_;
}

}  // namespace paddle
