#include "paddle/data/tables/CsvPreview.h"

#include <map>
#include <set>

#include "paddle/base/Error.h"
#include "paddle/data/tables/NumberParsing.h"

namespace paddle {
namespace {

using PreviewRows = std::vector<CsvPreview::Row>;

/// Reads the first rows, and adds their short text cells to `shown.seenCells`.
PreviewRows firstRows(const TextFile& file, const CsvFormat& format, CsvFormat& shown) {
  constexpr size_t kEnoughCells = 100'000;
  constexpr size_t kShortCell = 32;
  constexpr size_t kEnoughShortCells = 200;
  const std::unique_ptr<RowReader> reader = openCsv(file, format);
  PreviewRows rows;
  PreviewRows emptyRows;
  Cells cells;
  try {
    for (size_t count = 0;
         rows.size() < CsvPreview::kRows && count < kEnoughCells && reader->next(cells);) {
      const RowReader::Location& location = reader->location();
      if (areAllEmpty(cells)) {
        emptyRows = {{location.line, {cells.begin(), cells.end()}}};
        continue;
      }
      count += cells.size();
      rows.push_back({location.line, {cells.begin(), cells.end()}, location.needsQuotes});
      for (const std::string_view cell : cells) {
        if (location.spansLines || shown.seenCells.size() == kEnoughShortCells) break;
        if (cell.empty() || cell.size() > kShortCell || isWrittenNumber(cell) ||
            shown.hasSeen(cell))
          continue;
        shown.seenCells.push_back(std::hash<std::string_view>()(cell));
      }
    }
  } catch (const Error&) {
    // The separator may be at fault. If it is not, reading the samples meets the error again.
    if (rows.empty()) throw;
  }
  return rows.empty() ? emptyRows : rows;
}

/// Whether runs of tabs are only for alignment: every row has the same number of non-empty cells,
/// at different positions.
bool isTabAligned(const PreviewRows& rows) {
  // pandas leaves its index without a name.
  if (rows.size() > 1 && rows[0].cells[0].empty() && !rows[0].hasNumber() &&
      !rows[1].cells[0].empty())
    return false;
  const auto filledCount = [](const CsvPreview::Row& row) {
    return row.width() - std::ranges::count(row.cells, std::string());
  };
  const auto isAlike = [&](const CsvPreview::Row& row) {
    return filledCount(row) == filledCount(rows[0]);
  };
  const auto isShifted = [&](const CsvPreview::Row& row) {
    // In rows that are equally wide, an empty last cell is a missing value.
    if (row.filledWidth() != rows[0].filledWidth()) return row.width() != rows[0].width();
    const auto areEmptyAlike = [](const auto& a, const auto& b) { return a.empty() == b.empty(); };
    // A header, unlike a sample, has no missing values.
    return !rows[0].hasNumber() && row.hasNumber() && !rows[0].cells[0].empty() &&
           !std::equal(row.cells.begin(), row.cells.begin() + row.filledWidth(),
                       rows[0].cells.begin(), areEmptyAlike);
  };
  return std::ranges::all_of(rows, isAlike) && std::ranges::any_of(rows, isShifted) &&
         filledCount(rows[0]) > 1;
}

}  // namespace

int32_t CsvPreview::Row::filledWidth() const {
  int32_t count = width();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

bool CsvPreview::Row::hasNumber() const { return std::ranges::any_of(cells, isWrittenNumber); }

CsvPreview::CsvPreview(const TextFile& file, char separator)
    : format{.separator = separator, .mergesSeparators = separator == ' '} {
  rows = firstRows(file, CsvFormat(format), format);
  if (separator == '\t' && isTabAligned(rows)) {
    format.mergesSeparators = true;
    for (Row& row : rows) std::erase(row.cells, std::string());
  }
  std::map<size_t, size_t> counts;
  for (const Row& row : rows) {
    if (++counts[row.cells.size()] >= counts[format.usualCells])
      format.usualCells = row.cells.size();
  }
  format.quotesProperly = std::ranges::any_of(
      rows, [&](const Row& row) { return row.needsQuotes && row.width() == usualWidth(); });
}

int32_t CsvPreview::filledWidth() const {
  int32_t most = 0;
  for (const Row& row : rows) {
    if (row.width() == usualWidth()) most = std::max(most, row.filledWidth());
  }
  return most;
}

size_t CsvPreview::regularRows() const {
  const size_t count = std::ranges::count(rows, usualWidth(), &Row::width);
  return 2 * count >= rows.size() ? count : 0;
}

bool CsvPreview::isMostlyNumbers() const {
  const auto last = std::ranges::find(rows.rbegin(), rows.rend(), usualWidth(), &Row::width);
  const auto isNumber = [](const std::string& cell) {
    return parseCellNumber(cell, Decimal::kUnknown) || isWrittenNumber(cell) || isMissing(cell);
  };
  return last != rows.rend() && 2 * std::ranges::count_if(last->cells, isNumber) > usualWidth();
}

int CsvPreview::wordsAboveNumbers(size_t top) const {
  if (rows[top].hasNumber()) return 0;
  int count = 0;
  for (int32_t column = 0; column < rows[top].width(); ++column) {
    const std::string& word = rows[top].cells[column];
    if (isMissing(word) || isDigit(word[0])) continue;
    bool hasNumbers = false;
    bool hasOthers = false;
    for (const Row& row : std::span(rows).subspan(top + 1)) {
      if (column >= row.width() || isMissing(row.cells[column]) || row.cells[column] == word)
        continue;
      (isWrittenNumber(row.cells[column]) ? hasNumbers : hasOthers) = true;
    }
    if (hasNumbers && !hasOthers) ++count;
  }
  return count;
}

bool CsvPreview::countsColumns(size_t top) const {
  std::span<const std::string> names = rows[top].cells;
  if (names[0].empty()) names = names.subspan(1);  // Above the index.
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] != std::to_string(i)) return false;
  }
  const auto hasFraction = [](const Row& row) {
    return std::ranges::any_of(row.cells, [](const std::string& cell) {
      return isWrittenNumber(cell) && cell.find('.') != std::string::npos;
    });
  };
  const auto below = std::span(rows).subspan(top + 1);
  return names.size() >= 3 && below.size() >= 2 && std::ranges::all_of(below, hasFraction);
}

bool CsvPreview::isFilledBelow(size_t header, int32_t column) const {
  const auto below = std::span(rows).subspan(header + 1);
  const auto fills = [&](const Row& row) {
    return column < row.width() && !row.cells[column].empty();
  };
  return 2 * std::ranges::count_if(below, fills) > std::ssize(below);
}

bool CsvPreview::hasRowNames(size_t header) const {
  const int32_t width = rows[header].width();
  std::set<std::string_view> names;
  bool fillsLastCell = false;
  for (const Row& row : std::span(rows).subspan(header + 1)) {
    if (row.width() != width + 1 || !names.insert(row.cells[0]).second) return false;
    fillsLastCell = fillsLastCell || !row.cells.back().empty();
  }
  return fillsLastCell && width > 1 && rows[header].filledWidth() == width;
}

}  // namespace paddle
