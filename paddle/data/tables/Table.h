#pragma once

#include <span>

#include "paddle/data/tables/Layout.h"
#include "paddle/data/tables/Numbers.h"
#include "paddle/utils/Error.h"

namespace paddle {

/// One file, and where in it each input's columns are.
struct Table {
  /// Refuses a file that lacks a column of the `wanted`. Those of `others`, such as the label of a
  /// file to predict for, need not be there.
  Table(const std::string& path, const TableSource& source, std::span<const InputSchema> wanted,
        std::span<const InputSchema> others = {});

  struct Input {
    std::string layer;
    std::vector<int32_t> positions;
  };

  Layout layout;
  std::vector<Input> inputs;
  std::optional<int32_t> keyPosition;
  Decimal decimal = Decimal::kUnknown;
  double heldOutShare = 0;
};

/// Goes through a table's samples. The table must outlive it.
class TableCursor {
 public:
  explicit TableCursor(const Table& table) : table_(&table), rows_(table.layout.rows()) {}

  /// False at the end.
  bool next();

  /// The sample's number in the file, from 1.
  int64_t number() const { return number_; }
  bool isHeldOut() const;
  Decimal decimal() const { return table_->decimal; }
  std::string_view cell(int32_t position) const { return cells_[position]; }

  /// Calls `visit(index, cell)` for each of an input's columns. What it refuses gains the place.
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
  void requireWidth() const;
  void noteTotals();
  [[noreturn]] void failInCell(size_t input, int32_t position, std::string_view problem) const;

  const Table* table_;
  std::unique_ptr<Rows> rows_;
  Cells cells_;
  int64_t number_ = 0;
  int64_t firstTotalsLine_ = 0;
  int64_t lastLine_ = 0;
};

}  // namespace paddle
