#pragma once

#include <span>

#include "paddle/data/tables/Rows.h"

namespace paddle {

/// A file's first rows, as one separator cuts them.
struct Preview {
  static constexpr size_t kRows = 100;

  struct Row {
    /// Without the empty cells at the end.
    int32_t filledWidth() const;
    int32_t width() const { return static_cast<int32_t>(cells.size()); }
    bool hasNumber() const;

    int64_t line = 0;
    std::vector<std::string> cells;
    bool needsQuotes = false;
  };

  Preview(const TextFile& file, char separator);

  /// The most common number of cells.
  int32_t usualWidth() const { return static_cast<int32_t>(format.usualCells); }
  /// The largest among the rows of that width.
  int32_t filledWidth() const;
  /// How many rows have that width, or 0 if fewer than half do.
  size_t regularRows() const;
  /// Whether most cells of the last of them are numbers.
  bool isMostlyNumbers() const;

  /// In how many columns `rows[top]` has a word and the rows below it have only numbers. 0 if it
  /// has a number itself.
  int wordsAboveNumbers(size_t top) const;
  /// Whether `rows[top]` is 0, 1, 2 and so on, as pandas names the columns of an array, above rows
  /// that have fractions.
  bool countsColumns(size_t top) const;
  /// Whether most rows below that header have something in the column.
  bool isFilledBelow(size_t header, int32_t column) const;
  /// Whether each row below that header begins with a name that the header leaves out, as in R.
  bool hasRowNames(size_t header) const;

  CsvFormat format;
  std::vector<Row> rows;  // Those with only empty cells are left out, unless there are no others.
};

}  // namespace paddle
