#pragma once

#include <span>

#include "paddle/data/tables/RowReader.h"

namespace paddle {

/// The first rows of a file, parsed with one candidate separator. The sniffer compares several.
struct CsvPreview {
  static constexpr size_t kRows = 100;

  struct Row {
    /// The width without trailing empty cells.
    int32_t filledWidth() const;
    int32_t width() const { return static_cast<int32_t>(cells.size()); }
    bool hasNumber() const;

    int64_t line = 0;
    std::vector<std::string> cells;
    bool needsQuotes = false;
  };

  CsvPreview(const TextFile& file, char separator);

  /// The most common number of cells.
  int32_t usualWidth() const { return static_cast<int32_t>(format.usualCells); }
  /// The largest filled width among the rows of the usual width.
  int32_t filledWidth() const;
  /// How many rows have the usual width, or 0 if fewer than half do.
  size_t regularRows() const;
  /// Whether most cells of the last such row are numbers.
  bool isMostlyNumbers() const;

  /// In how many columns `rows[top]` has a word and the rows below it have only numbers. 0 if it
  /// has a number itself.
  int wordsAboveNumbers(size_t top) const;
  /// Whether `rows[top]` is 0, 1, 2 and so on, as pandas names the columns of an array, above rows
  /// that have fractions.
  bool countsColumns(size_t top) const;
  /// Whether most rows below that header have something in the column.
  bool isFilledBelow(size_t header, int32_t column) const;
  /// Whether each row below that header starts with a row name that has no heading, as in R.
  bool hasRowNames(size_t header) const;

  CsvFormat format;
  std::vector<Row> rows;  // Those with only empty cells are left out, unless there are no others.
};

}  // namespace paddle
