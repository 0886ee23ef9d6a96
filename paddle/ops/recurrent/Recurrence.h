#pragma once

#include <optional>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Cells.h"

// What the ops that loop over time have in common.

namespace paddle {

/// Memory in which an op can store an input's gradient and read it again: the gradient's own, if
/// this op is its first writer.
class GradientBuffer {
 public:
  GradientBuffer(OpContext& context, int input);

  const Matrix& matrix() const { return matrix_; }
  /// Call it once all is written.
  void commit() const;

 private:
  OpContext& context_;
  std::optional<OutputView> target_;
  Matrix matrix_;
};

/// y[i] = x[rows[i]], or zeros for −1.
void gatherRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows,
                const OutputView& y);
/// The same into scratch memory.
Matrix gatheredRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows);

Matrix zeroedScratch(OpContext& context, int64_t rows, int64_t cols);

/// The numbers of a parameter or of its gradient from `offset` on, as a matrix.
inline ConstMatrix subMatrix(const Tensor& weight, int64_t offset, int64_t rows, int64_t cols) {
  return {weight.values + offset, rows, cols};
}
inline OutputView subMatrix(const OutputView& gradient, int64_t offset, int64_t rows,
                            int64_t cols) {
  return {{gradient.data + offset, rows, cols}, gradient.adds};
}

/// A single step has no direction.
OpAttributes cellAttributes(std::string name, const kernel::CellFunctions& functions,
                            std::optional<bool> reversed = std::nullopt);

}  // namespace paddle
