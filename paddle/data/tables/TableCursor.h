#pragma once

#include "paddle/base/Error.h"
#include "paddle/data/tables/Table.h"

namespace paddle {

/// Iterates over a table's samples. The table must outlive it and must not move.
class TableCursor {
 public:
  explicit TableCursor(const Table& table) : table_(&table), rows_(table.layout.rows()) {}

  /// False at the end.
  bool next();

  /// The sample's number in the file, from 1.
  int64_t number() const { return number_; }
  /// Its file and line, for a message.
  std::string location() const;
  bool isHeldOut() const { return table_->validationSplit.includes(cells_, number_); }
  bool lacksTarget() const;
  Decimal decimal() const { return table_->decimal; }
  const Cells& cells() const { return cells_; }
  std::string_view cell(int32_t position) const { return cells_[position]; }

  /// Calls `visit(index, cell)` for each of an input's columns. An Error from `visit` is prefixed
  /// with the cell's location.
  template <class Visit>
  void forEachCell(size_t input, const Visit& visit) const {
    const std::vector<int32_t>& positions = table_->inputs[input].positions;
    size_t index = 0;
    try {
      for (; index < positions.size(); ++index) visit(index, cells_[positions[index]]);
    } catch (const Error& error) {
      failInCell(input, positions[index], error.what());
    }
  }

 private:
  bool nextRow();
  bool nextSample();
  void normalizeWidth();
  void rejectTotalsRow() const;
  [[noreturn]] void failInCell(size_t input, int32_t position, std::string_view problem) const;

  const Table* table_;
  std::unique_ptr<RowReader> rows_;
  Cells cells_;
  int64_t line_ = 0;
  int64_t number_ = 0;
  bool isCalledTotal_ = false;

  // A row that was read ahead, held while the blank lines above it are returned as rows.
  Cells waiting_;
  int64_t rowsWaiting_ = 0;
};

}  // namespace paddle
