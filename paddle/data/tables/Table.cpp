#include "paddle/data/tables/Table.h"

#include <strings.h>

#include <algorithm>
#include <set>

#include "paddle/utils/Random.h"

namespace paddle {
namespace {

std::vector<std::string> columnNamesOf(std::span<const InputSchema> inputs) {
  std::vector<std::string> names;
  for (const InputSchema& input : inputs) {
    for (const std::string& name : input.column_names()) {
      if (!name.empty()) names.push_back(name);
    }
  }
  return names;
}

/// The columns of `others` that none of the `inputs` reads.
std::set<int32_t> unneededPositions(std::span<const InputSchema> inputs,
                                    std::span<const InputSchema> others) {
  std::set<int32_t> unneeded;
  for (const InputSchema& other : others)
    unneeded.insert(other.positions().begin(), other.positions().end());
  for (const InputSchema& input : inputs) {
    for (const int32_t position : input.positions()) unneeded.erase(position);
  }
  return unneeded;
}

std::vector<int32_t> positionsByName(const Layout& layout, const InputSchema& input) {
  std::vector<int32_t> positions;
  for (int i = 0; i < input.positions_size(); ++i) {
    // Where it was in the training file, a column is found even if its name is empty or repeated.
    const int32_t old = input.positions(i);
    const bool hasStayed = old < layout.width() && layout.header()[old] == input.column_names(i);
    positions.push_back(hasStayed ? old : layout.positionOf(input.column_names(i)));
  }
  return positions;
}

/// Without names, a file must have the training file's columns, or those less the `unneeded`.
std::vector<int32_t> positionsByCount(const Layout& layout, const InputSchema& input,
                                      const std::set<int32_t>& unneeded) {
  std::vector<int32_t> positions(input.positions().begin(), input.positions().end());
  if (layout.width() == input.table_width()) return positions;
  if (layout.width() != input.table_width() - std::ssize(unneeded)) {
    fail("{} has {} columns, but the training data had {}", layout.path(), layout.width(),
         input.table_width());
  }
  for (int32_t& position : positions)
    position -=
        static_cast<int32_t>(std::distance(unneeded.begin(), unneeded.lower_bound(position)));
  return positions;
}

Decimal decimalOf(const Table& table, std::span<const InputSchema> inputs) {
  Decimal decimal = Decimal::kUnknown;
  TableCursor cursor(table);
  for (size_t row = 0; row < Layout::kFirstRows && cursor.next(); ++row) {
    for (size_t input = 0; input < inputs.size(); ++input) {
      if (inputs[input].declared().kind() != TableInput::NUMBERS) continue;
      cursor.forEachCell(input, [&](size_t, std::string_view cell) {
        if (decimal == Decimal::kUnknown) decimal = decimalShownBy(cell);
      });
    }
    if (decimal != Decimal::kUnknown) break;
  }
  return decimal;
}

}  // namespace

Table::Table(const std::string& path, const TableSource& source,
             std::span<const InputSchema> wanted, std::span<const InputSchema> others)
    : layout(path, source, columnNamesOf(wanted)), heldOutShare(source.held_out()) {
  if (layout.width() == 0) return;
  const std::set<int32_t> unneeded = unneededPositions(wanted, others);
  for (const InputSchema& input : wanted) {
    const bool isNamed = !layout.header().empty() && !input.column_names().empty();
    inputs.push_back({input.declared().layer(), isNamed
                                                    ? positionsByName(layout, input)
                                                    : positionsByCount(layout, input, unneeded)});
  }
  if (source.has_key()) keyPosition = layout.positionOf(source.key());
  if (source.has_decimal()) {
    decimal = source.decimal() == "," ? Decimal::kComma : Decimal::kPoint;
  } else {
    decimal = decimalOf(*this, wanted);
  }
}

bool TableCursor::next() {
  const Layout& layout = table_->layout;
  const std::vector<std::string>& header = layout.header();
  while (layout.width() > 0 && rows_->next(cells_)) {
    if (rows_->line() < layout.firstLine()) continue;
    requireWidth();
    // Files that were joined end to end repeat their header.
    if (header.size() > 1 && std::equal(header.begin(), header.end(), cells_.begin())) continue;
    noteTotals();
    ++number_;
    return true;
  }
  if (firstTotalsLine_ != 0 && firstTotalsLine_ == lastLine_)
    fail("{}, line {}: the last row looks like totals, not a sample; delete it", layout.path(),
         lastLine_);
  return false;
}

bool TableCursor::isHeldOut() const {
  constexpr RandomKey kKey = RandomKey(0)["held out"];
  return table_->heldOutShare > 0 && kKey[number_].uniform(0) < table_->heldOutShare;
}

void TableCursor::requireWidth() const {
  const Layout& layout = table_->layout;
  int64_t count = std::ssize(cells_);
  while (count > layout.width() && cells_[count - 1].empty()) --count;
  if (count == layout.width()) return;
  fail(
      "{}, line {} (sample {}): the table has {} columns, but the row that begins '{:.40}' has "
      "{}{}",
      layout.path(), rows_->line(), number_ + 1, layout.width(), cells_.front(), count,
      count > layout.width() ? ". A cell that holds the separator needs quotes around it" : "");
}

void TableCursor::noteTotals() {
  lastLine_ = rows_->line();
  const std::string_view first = cells_.front();
  for (const std::string_view word : {"total", "total:", "totals", "grand total", "sum"}) {
    if (firstTotalsLine_ == 0 && first.size() == word.size() &&
        strncasecmp(first.data(), word.data(), word.size()) == 0) {
      firstTotalsLine_ = lastLine_;
    }
  }
}

void TableCursor::failInCell(size_t input, int32_t position, std::string_view problem) const {
  const Layout& layout = table_->layout;
  const bool mayBeHeader = number_ == 1 && layout.header().empty();
  fail("{}, line {} (sample {}), column {}, slot '{}': {}{}", layout.path(), rows_->line(), number_,
       layout.header().empty() ? std::to_string(position)
                               : fmt::format("'{}'", layout.header()[position]),
       table_->inputs[input].layer, problem,
       mayBeHeader ? ". If that line is a header, give header=True" : "");
}

}  // namespace paddle
