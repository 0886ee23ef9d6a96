#pragma once

#include "paddle/data/tables/TableRow.h"

namespace paddle {

/// Iterates over a table's samples, and is the current one. The table must outlive it and must not
/// move.
class TableCursor : public TableRow {
 public:
  explicit TableCursor(const Table& table)
      : TableRow(table), rows_(table.layout.rows(table.usedPositions())) {}

  /// False at the end.
  bool next();

 private:
  bool nextRow();
  bool nextSample();
  void normalizeWidth();
  void rejectTotalsRow() const;

  std::unique_ptr<RowReader> rows_;
  Cells row_;
  bool isCalledTotal_ = false;
  // A row that was read ahead, held while the blank lines above it are returned as rows.
  Cells waiting_;
  int64_t rowsWaiting_ = 0;
};

}  // namespace paddle
