#pragma once

#include "paddle/data/tables/Holdout.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// One file, and where in it each input's columns are.
struct Table {
  /// Refuses a file that lacks a column of the `wanted`. Those of the schema's other inputs, such
  /// as the label of a file to predict for, need not be there.
  Table(const std::string& path, const DataConfig& data, const TableSchema& schema,
        std::span<const InputSchema> wanted);

  struct Input {
    std::string layer;
    TableInput::Kind kind = TableInput::NUMBERS;
    std::vector<int32_t> positions;
    bool isRequired = false;                 // It is a target, and no gap in it is filled.
    std::vector<std::string> namesLikeGaps;  // Classes that are called `NA` or so, folded.
  };

  Layout layout;
  std::vector<Input> inputs;
  std::optional<int32_t> keyPosition;
  Decimal decimal = Decimal::kUnknown;
  Holdout holdout;
  int32_t fewestCells = 0;  // In a row.
  int32_t mostCells = 0;
  bool isForPrediction = false;
  bool keepsEmptyRows = false;
  bool keepsBlankLines = false;  // As rows, unless they end the file.

 private:
  Table(const std::string& path, const DataConfig& data, const WantedColumns& wanted);
};

}  // namespace paddle
