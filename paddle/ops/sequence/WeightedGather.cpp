#include "paddle/ops/sequence/WeightedGather.h"

#include "paddle/kernels/SparseOps.h"

namespace paddle {

WeightedGather& WeightedGather::threadLocal() {
  thread_local WeightedGather gather;
  static const SequenceOffsets kNone;
  for (HostCsr& matrix : gather.sources_) matrix.clear();
  gather.sequences_ = kNone;
  return gather;
}

void WeightedGather::add(int64_t row, float weight, int source) {
  sources_[source].add(row, weight);
}

void WeightedGather::endRow() {
  for (HostCsr& matrix : sources_) matrix.endRow();
}

void WeightedGather::copy(Range rows, int source) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    add(row, 1, source);
    endRow();
  }
}

void WeightedGather::endSubSequence() {
  sequences_.subStarts.push_back(static_cast<int32_t>(rows()));
}

void WeightedGather::endSequence() {
  sequences_.starts.push_back(static_cast<int32_t>(rows()));
  sequences_.firstSubSequences.push_back(static_cast<int32_t>(sequences_.subStarts.size()) - 1);
}

void WeightedGather::apply(OpContext& context, int source, const ConstMatrix& x,
                           const OutputView& y) const {
  context.run(kernel::CsrMatmul{sources_[source].onDevice(context), x, y});
}

void WeightedGather::applyTransposed(OpContext& context, int source, const ConstMatrix& dy,
                                     const OutputView& dx) {
  sources_[source].transposeInto(transposed_[source], dx.rows);
  context.run(kernel::CsrMatmul{transposed_[source].onDevice(context), dy, dx});
}

const SequenceOffsets* setOutputOffsets(const SequenceOffsets& sequences, OpContext& context) {
  const SequenceLevel level = context.outputTensor().type.level;
  if (level == SequenceLevel::kRow) return nullptr;
  SequenceOffsets& own = context.newSequences();
  own.starts = sequences.starts;
  if (level == SequenceLevel::kNested) {
    own.subStarts = sequences.subStarts;
    own.firstSubSequences = sequences.firstSubSequences;
  }
  return &own;
}

void WeightedGatherOp::forward(OpContext& context) const {
  WeightedGather& gather = WeightedGather::threadLocal();
  build(context, gather);
  const std::optional<int> like = offsetsFromInput();
  const int64_t width = context.matrix(0).cols;
  const Matrix y = context.newOutput(
      0, gather.rows() / rowsPerOutputRow(), width * rowsPerOutputRow(),
      like ? context.input(*like).sequences : setOutputOffsets(gather.sequences(), context));
  for (int i = 0; i < sourceCount(); ++i)
    gather.apply(context, i, context.matrix(i), {{y.data, gather.rows(), width}, i > 0});
}

void WeightedGatherOp::backward(OpContext& context) const {
  WeightedGather& gather = WeightedGather::threadLocal();
  build(context, gather);
  const ConstMatrix dy{context.outputGradient().data, gather.rows(), context.matrix(0).cols};
  for (int i = 0; i < sourceCount(); ++i) {
    if (context.needsGradient(i)) gather.applyTransposed(context, i, dy, context.inputGradient(i));
  }
}

}  // namespace paddle
