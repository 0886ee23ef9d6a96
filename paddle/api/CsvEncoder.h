#pragma once

#include "paddle/api/Feed.h"
#include "paddle/data/tables/SampleEncoder.h"

namespace paddle {

/// Turns the text of a table into a model's inputs, as `paddle predict` does with a file.
class CsvEncoder {
 public:
  /// `format` is the source that the model was trained on. Refuses columns that need Python.
  CsvEncoder(const ModelConfig& model, const TableSchema& schema, const TableSource& format);

  /// A slot for each input of the model, with a sample for each row.
  std::vector<InputSlot> encode(std::string_view text);

 private:
  SampleEncoder encoder_;
};

}  // namespace paddle
