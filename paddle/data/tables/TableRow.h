#pragma once

#include <span>

#include "paddle/base/Error.h"
#include "paddle/data/tables/DateParsing.h"
#include "paddle/data/tables/Table.h"

namespace paddle {

/// A view of one sample's cells, with its place in its table.
class TableRow {
 public:
  explicit TableRow(const Table& table) : table_(&table) {}

  /// The same row, with its cells elsewhere.
  TableRow withCells(std::span<const std::string_view> cells) const {
    TableRow row = *this;
    row.cells_ = cells;
    return row;
  }

  /// Orders the rows of tables that lie in one array.
  std::pair<const Table*, int64_t> place() const { return {table_, number_}; }
  /// The sample's number in the file, from 1.
  int64_t number() const { return number_; }
  /// Its file and line, for a message.
  std::string location() const;
  bool isHeldOut() const;
  /// The cell by which a holdout by time orders the row, as a number. Nothing if it is missing.
  std::optional<double> time() const;
  bool lacksTarget() const;
  Decimal decimal() const { return table_->decimal; }
  DateOrder dateOrder(size_t input, size_t index) const {
    return table_->inputs[input].dateOrders[index];
  }
  std::span<const std::string_view> cells() const { return cells_; }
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
      failInCell(fmt::format("slot '{}'", table_->inputs[input].layer), positions[index],
                 error.what());
    }
  }

 protected:
  const Table* table_;
  std::span<const std::string_view> cells_;
  int64_t line_ = 0;
  int64_t number_ = 0;

 private:
  [[noreturn]] void failInCell(std::string_view reader, int32_t position,
                               std::string_view problem) const;
};

}  // namespace paddle
