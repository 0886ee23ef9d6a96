#pragma once

#include <unordered_map>
#include <utility>

#include "paddle/data/tables/ArrowTable.h"
#include "paddle/data/tables/CsvSniffer.h"

namespace paddle {

/// The layout of one table file: its dialect, and the names and positions of its columns.
class TableLayout {
 public:
  /// With `bytes`, the table is that text and `path` only names it.
  TableLayout(std::string path, const TableSource& source, const ColumnSelection& selection,
              std::optional<std::string_view> bytes = std::nullopt);

  const std::string& path() const { return file_.path; }
  const SniffedDialect& dialect() const { return dialect_; }
  /// The number of columns; 0 for an empty file.
  int32_t width() const { return dialect_.width; }
  /// The column names, including those of spare cells. Empty without a header.
  const std::vector<std::string>& header() const { return dialect_.header; }
  bool isLibsvm() const { return isLibsvm_; }
  /// Whether it is Parquet, Arrow or a frame. Those have rows and no lines.
  bool isArrow() const { return arrow_.has_value(); }

  /// Counts the spare cells as columns.
  void widen() { dialect_.width += std::exchange(dialect_.spareCells, 0); }

  /// A reader from the top of the file. The layout must outlive it and must not move.
  /// Cells outside the ascending `positions`, if there are any, may be left empty.
  std::unique_ptr<RowReader> rows(std::vector<int32_t> positions = {}) const;

  /// Fails if the column is missing or ambiguous.
  int32_t positionOf(const TableColumn& column) const;
  int32_t positionOf(const std::string& name) const;
  /// The columns with exactly this name. If there are none, those that match after normalization,
  /// except where training or the config knows that spelling as another column.
  std::vector<int32_t> findColumns(const std::string& name) const;

 private:
  TextFile file_;
  bool isLibsvm_;
  std::optional<ArrowTable> arrow_;
  SniffedDialect dialect_;
  std::unordered_multimap<std::string, int32_t> positions_;  // By `normalizeColumnName`.
  std::vector<bool> isKnownName_;
};

}  // namespace paddle
