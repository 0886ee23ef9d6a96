#pragma once

#include <optional>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Cells.h"
#include "paddle/ops/dense/PackedWeight.h"

// What the ops that loop over time have in common.

namespace paddle {

/// A batch in the order of time. The longest sequence comes first, so those that are still running
/// at a step are the first ones of the step before.
class Timetable {
 public:
  /// Each thread has one, which keeps its memory, so it lasts until the op returns.
  static const Timetable& of(const std::vector<int32_t>& starts, bool reversed);

  int64_t steps() const { return std::ssize(stepStarts_) - 1; }
  /// A step's part of `places`.
  Range step(int64_t t) const { return {stepStarts_[t], stepStarts_[t + 1]}; }

  std::vector<int32_t> order;     // The sequences, longest first,
  std::vector<int32_t> ranks;     // and where each is in that list.
  std::vector<int32_t> places;    // The rows of the batch, step by step,
  std::vector<int32_t> turns;     // and where each is in that list.
  std::vector<int32_t> previous;  // For each row of the batch, that of the step before, or −1.

 private:
  std::vector<int32_t> stepStarts_;
};

/// Memory in which an op can store an input's gradient and read it again: the gradient's own, if
/// this op is its first writer.
class StoredGradient {
 public:
  StoredGradient(OpContext& context, int input);

  const Matrix& matrix() const { return matrix_; }
  /// Call it once all is written.
  void handOver() const;

 private:
  OpContext& context_;
  std::optional<OutputView> sink_;
  Matrix matrix_;
};

/// y[i] = x[rows[i]], or zeros for −1.
void gatherRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows,
                const OutputView& y);
/// The same into scratch memory.
Matrix gatheredRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows);

Matrix zeroedScratch(OpContext& context, int64_t rows, int64_t cols);

/// The numbers of a parameter or of its gradient from `offset` on, as a matrix.
inline ConstMatrix partOf(const Tensor& weight, int64_t offset, int64_t rows, int64_t cols) {
  return {weight.values + offset, rows, cols};
}
inline OutputView partOf(const OutputView& gradient, int64_t offset, int64_t rows, int64_t cols) {
  return {{gradient.data + offset, rows, cols}, gradient.adds};
}

/// A single step has no direction.
OpAttributes cellAttributes(std::string name, const kernel::CellFunctions& functions,
                            std::optional<bool> reversed = std::nullopt);

/// A bias is a cell's last input, if it has one.
inline std::vector<Value> withOptional(std::vector<Value> inputs, std::optional<Value> bias) {
  if (bias) inputs.push_back(*bias);
  return inputs;
}
inline const float* optionalInput(const OpContext& context, int i, int64_t offset = 0) {
  return i < context.inputCount() ? context.input(i).values + offset : nullptr;
}
inline bool wantsOptionalGradient(const OpContext& context, int i) {
  return i < context.inputCount() && context.wantsGradient(i);
}

}  // namespace paddle
