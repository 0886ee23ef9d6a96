#pragma once

#include <functional>
#include <span>

#include "paddle/data/tables/TableRow.h"
#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/tensor/Batch.h"

namespace paddle {

class PythonHost;

/// Where `as_tokens` finds its tokenizers, and the process that runs them.
struct TokenizerSource {
  const ModelConfig& model;
  const std::function<PythonHost&()>& python;
};

/// The tokenizer of one `as_tokens` data layer. It runs in the Python child, so it takes many rows
/// at a time. Several threads may encode at once.
class Tokenizer {
 public:
  Tokenizer(const InputSchema& schema, const TokenizerSource& source);

  /// Fills an empty column with a sequence for each row, whose cells must be UTF-8. `input` is this
  /// layer's index in `Table::inputs`.
  void encode(std::span<const TableRow> rows, size_t input, HostTensor& column) const;

 private:
  PythonHost& python_;
  int32_t handle_ = 0;
};

}  // namespace paddle
