#include "paddle/ops/sequence/SegmentReduce.h"

#include <cmath>

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/SegmentReduce.h"
#include "paddle/ops/sequence/WeightedGather.h"
#include "paddle/tensor/ColumnViews.h"

namespace paddle {
namespace {

/// The bounds of the spans, until the next call. `pooled` gets the sequences that they form.
const std::vector<int32_t>& cut(const SequenceOffsets& x, const Spans& spans,
                                SequenceOffsets& pooled) {
  if (spans.areSubSequences) {
    pooled.starts = x.firstSubs;
    return x.subStarts;
  }
  if (spans.window <= 0) return x.starts;

  thread_local std::vector<int32_t> bounds;
  bounds.assign(1, 0);
  for (int64_t i = 0; i < x.count(); ++i) {
    const Range rows = runOf(x.starts, i);
    const int64_t odd = spans.laidFromTheEnd ? rows.size() % spans.window : 0;
    if (odd > 0) bounds.push_back(static_cast<int32_t>(rows.begin + odd));
    while (bounds.back() < rows.end)
      bounds.push_back(static_cast<int32_t>(std::min(bounds.back() + spans.window, rows.end)));
    pooled.starts.push_back(static_cast<int32_t>(bounds.size()) - 1);
  }
  return bounds;
}

Type pooledType(Value x, const Spans& spans) {
  const bool isSequence = spans.areSubSequences || spans.window > 0;
  return {Kind::kDense, x.width(), isSequence ? Level::kSequence : Level::kRow};
}

struct PoolOp : WeightedGatherOp {
  PoolOp(Spans cuts, Pooling kind) : spans(cuts), pooling(kind) {}

  void write(OpContext& context, WeightedGather& recipe) const override {
    const auto& bounds = cut(*context.input(0).sequences, spans, recipe.sequences());
    for (int64_t i = 0; i + 1 < std::ssize(bounds); ++i) {
      if (const Range span = runOf(bounds, i); span.size() > 0) pool(span, recipe);
      recipe.endRow();
    }
  }

  void pool(Range span, WeightedGather& recipe) const {
    if (pooling == Pooling::kFirst) return recipe.add(span.begin);
    if (pooling == Pooling::kLast) return recipe.add(span.end - 1);
    const auto n = static_cast<float>(span.size());
    const float divisor = pooling == Pooling::kSum       ? 1
                          : pooling == Pooling::kAverage ? n
                                                         : std::sqrt(n);
    for (int64_t row = span.begin; row < span.end; ++row) recipe.add(row, 1 / divisor);
  }

  OpAttributes attributes() const override {
    constexpr std::array kNames{"sum", "average", "sum_over_sqrt", "first", "last"};
    return {"pool_spans",
            {{"pooling", kNames[static_cast<int>(pooling)]}, {"window", spans.window}}};
  }

  Spans spans;
  Pooling pooling;
};

struct LargestOp : Op {
  enum Output { kY, kWinners };

  LargestOp(Spans cuts, bool numbers) : spans(cuts), givesRowNumbers(numbers) {}

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(0);
    SequenceOffsets& pooled = WeightedGather::blank().sequences();
    const auto& bounds = cut(*context.input(0).sequences, spans, pooled);
    const Matrix y =
        context.newOutput(kY, std::ssize(bounds) - 1, x.cols, groupOutputAs(pooled, context));
    const MatrixView<int32_t> winners{
        reinterpret_cast<int32_t*>(context.newOutput(kWinners, y.rows, y.cols, nullptr).data),
        y.rows, y.cols};
    context.run(kernel::SegmentMax{x, context.onDevice(bounds), y, winners});
    if (givesRowNumbers) context.run(kernel::SegmentArgmax{winners, y});
  }

  void backward(OpContext& context) const override {
    if (givesRowNumbers) {
      fail("{}: output_max_index is for prediction, and cannot be trained through",
           context.location().describe());
    }
    const ConstMatrix dy = context.outputGradient(kY);
    const auto* winners = reinterpret_cast<const int32_t*>(context.output(kWinners).data);
    const OutputView dx = context.inputGradient(0);
    if (!dx.adds) context.run(kernel::Fill{0, dx});
    context.run(kernel::SegmentMaxGradient{dy, {winners, dy.rows, dy.cols}, dx});
  }

  OpAttributes attributes() const override {
    if (givesRowNumbers) return {};
    return {"pool_spans", {{"pooling", "max"}, {"window", spans.window}}};
  }

  Spans spans;
  bool givesRowNumbers;
};

struct ExpandOp : WeightedGatherOp {
  enum Input { kX, kLike };

  explicit ExpandOp(bool subSequences) : overSubSequences(subSequences) {}

  void write(OpContext& context, WeightedGather& recipe) const override {
    const SequenceOffsets& like = *context.input(kLike).sequences;
    const std::vector<int32_t>& bounds = overSubSequences ? like.subStarts : like.starts;
    const int64_t rows = context.input(kX).rows;
    if (rows != std::ssize(bounds) - 1) {
      fail(
          "it needs one row for each of the {} {} of expand_as in this batch, but its input has {}",
          bounds.size() - 1, overSubSequences ? "sub-sequences" : "sequences", rows);
    }
    for (int64_t row = 0; row < rows; ++row) {
      while (recipe.rows() < bounds[row + 1]) recipe.copy({row, row + 1});
    }
  }
  std::optional<int> groupedLike() const override { return kLike; }
  OpAttributes attributes() const override { return {"expand_rows"}; }

  bool overSubSequences;
};

Value largest(Value x, const Spans& spans, bool givesRowNumbers) {
  return x.graph->addNode(std::make_shared<LargestOp>(spans, givesRowNumbers), {x},
                          {pooledType(x, spans), {Kind::kDense, x.width()}})[0];
}

}  // namespace

Value segmentReduce(Value x, Spans spans, Pooling pooling) {
  return emit(PoolOp(spans, pooling), {x}, pooledType(x, spans));
}

Value segmentMax(Value x, Spans spans) { return largest(x, spans, false); }

Value segmentArgmax(Value x, Spans spans) { return largest(x, spans, true); }

Value expandRows(Value x, Value like, bool overSubSequences) {
  return emit(ExpandOp(overSubSequences), {x, like}, like.type().dense(x.width()));
}

}  // namespace paddle
