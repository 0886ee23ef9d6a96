#include "paddle/ops/recurrent/Recurrence.h"

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/RnnCells.h"
#include "paddle/kernels/SparseOps.h"

namespace paddle {

GradientBuffer::GradientBuffer(OpContext& context, int input) : context_(context) {
  if (context.needsGradient(input)) target_ = context.inputGradient(input);
  const ConstMatrix x = context.matrix(input);
  matrix_ = target_ && !target_->accumulates ? Matrix(*target_) : context.scratch(x.rows, x.cols);
}

void GradientBuffer::commit() const {
  if (target_ && target_->accumulates) context_.run(kernel::Unary{.x = matrix_, .y = *target_});
}

void gatherRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows,
                const OutputView& y) {
  context.run(kernel::CsrMatmul{
      {.rows = y.rows, .nnz = y.rows, .columnIndices = context.onDevice(rows)}, x, y});
}

Matrix gatheredRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows) {
  const Matrix y = context.scratch(std::ssize(rows), x.cols);
  gatherRows(context, x, rows, storeIn(y));
  return y;
}

OpAttributes cellAttributes(std::string name, const kernel::CellFunctions& functions,
                            std::optional<bool> reversed) {
  const auto general = [](kernel::CellFunction function) {
    const std::array<Function, 4> all{fn::Identity{}, fn::Sigmoid{}, fn::Tanh{}, fn::Relu{}};
    return all[static_cast<int>(function)];
  };
  OpAttributes attributes{std::move(name),
                          {{"candidate", general(functions.candidate)},
                           {"gate", general(functions.gate)},
                           {"state", general(functions.state)}}};
  if (reversed) attributes.settings["reverse"] = *reversed;
  return attributes;
}

Matrix zeroedScratch(OpContext& context, int64_t rows, int64_t cols) {
  const Matrix zeros = context.scratch(rows, cols);
  context.run(kernel::Fill{0, storeIn(zeros)});
  return zeros;
}

}  // namespace paddle
