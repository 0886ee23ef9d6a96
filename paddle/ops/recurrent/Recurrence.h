#pragma once

#include <optional>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/RnnCells.h"

// Helpers of the built-in RNN ops: SimpleRnn, Lstm, Gru and GridLstm.

namespace paddle {

/// A buffer for an input's gradient that the op also reads back. It is the gradient's own memory if
/// this op is the first to write it, and scratch memory otherwise.
class GradientBuffer {
 public:
  GradientBuffer(OpContext& context, int input);

  const Matrix& matrix() const { return matrix_; }
  /// Adds the buffer to the gradient, if they are not the same memory. Call it once it is complete.
  void commit() const;

 private:
  OpContext& context_;
  std::optional<OutputView> target_;
  Matrix matrix_;
};

/// y[i] = x[rows[i]], or zeros for −1.
void gatherRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows,
                const OutputView& y);
/// The same, into scratch memory.
Matrix gatheredRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows);

Matrix zeroedScratch(OpContext& context, int64_t rows, int64_t cols);

/// A matrix view of a parameter or of its gradient, starting at element `offset`.
inline ConstMatrix subMatrix(const Tensor& weight, int64_t offset, int64_t rows, int64_t cols) {
  return {weight.values + offset, rows, cols};
}

inline OutputView subMatrix(const OutputView& gradient, int64_t offset, int64_t rows,
                            int64_t cols) {
  return {{gradient.data + offset, rows, cols}, gradient.accumulates};
}

/// The export attributes of an LSTM or GRU op. A single step has no `reversed`.
OpAttributes cellAttributes(std::string name, const kernel::CellFunctions& functions,
                            std::optional<bool> reversed = std::nullopt);

}  // namespace paddle
