#pragma once

#include "paddle/data/tables/ValidationSplit.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// One table file, with each input's columns resolved to positions. TableCursor iterates over it.
struct Table {
  /// Fails if the file lacks a column of `selected`. The columns of the schema's other inputs, such
  /// as the label in prediction, may be absent. With `bytes`, the table is that text.
  Table(const std::string& path, const DataConfig& data, const TableSchema& schema,
        std::span<const InputSchema> selected,
        std::optional<std::string_view> bytes = std::nullopt);

  /// Those of the inputs, the key and the validation split, in ascending order.
  std::vector<int32_t> usedPositions() const;

  struct Input {
    std::string layer;
    TableInput::Kind kind = TableInput::NUMBERS;
    std::vector<int32_t> positions;
    bool isRequired = false;                    // A target without imputation.
    std::vector<std::string> namesLikeMissing;  // Normalized class names such as `NA`.
    std::vector<DateOrder> dateOrders;          // For each column, if they hold dates.
  };

  TableLayout layout;
  std::vector<Input> inputs;
  std::optional<int32_t> keyPosition;
  Decimal decimal = Decimal::kUnknown;
  ValidationSplit validationSplit;
  int32_t minCells = 0;  // In a row.
  int32_t maxCells = 0;
  bool isForPrediction = false;
  bool keepsEmptyRows = false;
  bool keepsBlankLines = false;  // As rows, unless they end the file.

 private:
  Table(const std::string& path, const DataConfig& data, const ColumnSelection& selection,
        std::optional<std::string_view> bytes);
};

}  // namespace paddle
