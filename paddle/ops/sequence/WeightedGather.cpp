#include "paddle/ops/sequence/WeightedGather.h"

#include <numeric>

#include "paddle/kernels/Products.h"

namespace paddle {

WeightedGather& WeightedGather::blank() {
  thread_local WeightedGather recipe;
  static const SequenceOffsets kNone;
  for (Terms& terms : recipe.sources_) {
    terms.starts.assign(1, 0);
    terms.rows.clear();
    terms.weights.clear();
  }
  recipe.sequences_ = kNone;
  return recipe;
}

void WeightedGather::add(int64_t row, float weight, int source) {
  sources_[source].rows.push_back(static_cast<int32_t>(row));
  sources_[source].weights.push_back(weight);
}

void WeightedGather::endRow() {
  for (Terms& terms : sources_) terms.starts.push_back(static_cast<int32_t>(terms.rows.size()));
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
  sequences_.firstSubs.push_back(static_cast<int32_t>(sequences_.subStarts.size()) - 1);
}

void WeightedGather::Terms::multiply(OpContext& context, const ConstMatrix& x,
                                     const OutputView& y) const {
  const CsrView sparse{.rows = y.rows,
                       .entries = std::ssize(rows),
                       .starts = context.onDevice(starts),
                       .columns = context.onDevice(rows),
                       .values = context.onDevice(weights)};
  context.run(kernel::SparseMatMul{sparse, x, y});
}

void WeightedGather::apply(OpContext& context, int source, const ConstMatrix& x,
                           const OutputView& y) const {
  sources_[source].multiply(context, x, y);
}

// A counting sort by the source's row, so that each row's gradient is summed in a fixed order.
void WeightedGather::applyTransposed(OpContext& context, int source, const ConstMatrix& dy,
                                     const OutputView& dx) {
  const Terms& terms = sources_[source];
  Terms& sorted = transposed_[source];
  sorted.starts.assign(dx.rows + 1, 0);
  sorted.rows.resize(terms.rows.size());
  sorted.weights.resize(terms.rows.size());
  for (const int32_t row : terms.rows) ++sorted.starts[row];
  std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
  for (int64_t row = rows() - 1; row >= 0; --row) {
    for (int32_t term = terms.starts[row]; term < terms.starts[row + 1]; ++term) {
      const int32_t place = --sorted.starts[terms.rows[term]];
      sorted.rows[place] = static_cast<int32_t>(row);
      sorted.weights[place] = terms.weights[term];
    }
  }
  sorted.multiply(context, dy, dx);
}

const SequenceOffsets* groupOutputAs(const SequenceOffsets& sequences, OpContext& context) {
  const Level level = context.outputTensor().type.level;
  if (level == Level::kRow) return nullptr;
  SequenceOffsets& own = context.newSequences();
  own.starts = sequences.starts;
  if (level == Level::kNested) {
    own.subStarts = sequences.subStarts;
    own.firstSubs = sequences.firstSubs;
  }
  return &own;
}

void WeightedGatherOp::forward(OpContext& context) const {
  WeightedGather& recipe = WeightedGather::blank();
  write(context, recipe);
  const std::optional<int> like = groupedLike();
  const int64_t width = context.matrix(0).cols;
  const Matrix y = context.newOutput(
      0, recipe.rows() / rowsSideBySide(), width * rowsSideBySide(),
      like ? context.input(*like).sequences : groupOutputAs(recipe.sequences(), context));
  for (int i = 0; i < sourceCount(); ++i)
    recipe.apply(context, i, context.matrix(i), {{y.data, recipe.rows(), width}, i > 0});
}

void WeightedGatherOp::backward(OpContext& context) const {
  WeightedGather& recipe = WeightedGather::blank();
  write(context, recipe);
  const ConstMatrix dy{context.outputGradient().data, recipe.rows(), context.matrix(0).cols};
  for (int i = 0; i < sourceCount(); ++i) {
    if (context.wantsGradient(i)) recipe.applyTransposed(context, i, dy, context.inputGradient(i));
  }
}

}  // namespace paddle
