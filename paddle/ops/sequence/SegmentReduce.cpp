#include "paddle/ops/sequence/SegmentReduce.h"

#include <cmath>

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/SegmentReduce.h"
#include "paddle/ops/sequence/WeightedGather.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// The segments' offsets, valid until the next call. Fills `pooled` with the result's sequence
/// offsets.
const std::vector<int32_t>& segmentBounds(const SequenceOffsets& x, const SegmentSpec& segments,
                                          SequenceOffsets& pooled) {
  if (segments.areSubSequences) {
    pooled.starts = x.firstSubSequences;
    return x.subStarts;
  }
  if (segments.window <= 0) return x.starts;

  thread_local std::vector<int32_t> bounds;
  bounds.assign(1, 0);
  for (int64_t i = 0; i < x.count(); ++i) {
    const Range rows = segmentOf(x.starts, i);
    const int64_t remainder = segments.alignToEnd ? rows.size() % segments.window : 0;
    if (remainder > 0) bounds.push_back(static_cast<int32_t>(rows.begin + remainder));
    while (bounds.back() < rows.end)
      bounds.push_back(static_cast<int32_t>(std::min(bounds.back() + segments.window, rows.end)));
    pooled.starts.push_back(static_cast<int32_t>(bounds.size()) - 1);
  }
  return bounds;
}

TensorType pooledType(Value x, const SegmentSpec& segments) {
  const bool isSequence = segments.areSubSequences || segments.window > 0;
  return {TensorKind::kDense, x.width(),
          isSequence ? SequenceLevel::kSequence : SequenceLevel::kRow};
}

OpAttributes reductionAttributes(const SegmentSpec& segments, const char* reduction) {
  return {"segment_reduce",
          {{"reduction", reduction},
           {"window", segments.window},
           {"align_to_end", segments.alignToEnd},
           {"are_sub_sequences", segments.areSubSequences}}};
}

struct SegmentReduceOp : WeightedGatherOp {
  SegmentReduceOp(SegmentSpec spec, Reduction kind) : segments(spec), reduction(kind) {}

  void build(OpContext& context, WeightedGather& gather) const override {
    const auto& bounds = segmentBounds(*context.input(0).sequences, segments, gather.sequences());
    for (int64_t i = 0; i + 1 < std::ssize(bounds); ++i) {
      if (const Range segment = segmentOf(bounds, i); segment.size() > 0) reduce(segment, gather);
      gather.endRow();
    }
  }

  void reduce(Range segment, WeightedGather& gather) const {
    if (reduction == Reduction::kFirst) return gather.add(segment.begin);
    if (reduction == Reduction::kLast) return gather.add(segment.end - 1);
    const auto n = static_cast<float>(segment.size());
    const float divisor = reduction == Reduction::kSum    ? 1
                          : reduction == Reduction::kMean ? n
                                                          : std::sqrt(n);
    for (int64_t row = segment.begin; row < segment.end; ++row) gather.add(row, 1 / divisor);
  }

  OpAttributes attributes() const override {
    constexpr std::array kNames{"sum", "mean", "sum_over_sqrt", "first", "last"};
    return reductionAttributes(segments, kNames[static_cast<int>(reduction)]);
  }

  SegmentSpec segments;
  Reduction reduction;
};

struct SegmentMaxOp : Op {
  enum Output { kY, kArgmax };

  SegmentMaxOp(SegmentSpec spec, bool indices) : segments(spec), outputsIndices(indices) {}

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(0);
    SequenceOffsets& pooled = WeightedGather::threadLocal().sequences();
    const auto& bounds = segmentBounds(*context.input(0).sequences, segments, pooled);
    const Matrix y =
        context.newOutput(kY, std::ssize(bounds) - 1, x.cols, setOutputOffsets(pooled, context));
    const MatrixView<int32_t> argmaxRows{
        reinterpret_cast<int32_t*>(context.newOutput(kArgmax, y.rows, y.cols, nullptr).data),
        y.rows, y.cols};
    context.run(kernel::SegmentMax{x, context.onDevice(bounds), y, argmaxRows});
    if (outputsIndices) context.run(kernel::SegmentArgmax{argmaxRows, y});
  }

  void backward(OpContext& context) const override {
    if (outputsIndices) {
      fail("{}: output_max_index is for prediction, and cannot be trained through",
           context.location().describe());
    }
    const ConstMatrix dy = context.outputGradient(kY);
    const auto* argmaxRows = reinterpret_cast<const int32_t*>(context.output(kArgmax).data);
    const OutputView dx = context.inputGradient(0);
    if (!dx.accumulates) context.run(kernel::Fill{0, dx});
    context.run(kernel::SegmentMaxGradient{dy, {argmaxRows, dy.rows, dy.cols}, dx});
  }

  bool givesSparseGradient() const override { return true; }

  OpAttributes attributes() const override {
    return reductionAttributes(segments, outputsIndices ? "argmax" : "max");
  }

  SegmentSpec segments;
  bool outputsIndices;
};

struct ExpandOp : WeightedGatherOp {
  enum Input { kX, kLike };

  explicit ExpandOp(bool subSequences) : overSubSequences(subSequences) {}

  void build(OpContext& context, WeightedGather& gather) const override {
    const SequenceOffsets& like = *context.input(kLike).sequences;
    const std::vector<int32_t>& bounds = overSubSequences ? like.subStarts : like.starts;
    const int64_t rows = context.input(kX).rows;
    if (rows != std::ssize(bounds) - 1) {
      fail(
          "it needs one row for each of the {} {} of expand_as in this batch, but its input has {}",
          bounds.size() - 1, overSubSequences ? "sub-sequences" : "sequences", rows);
    }
    for (int64_t row = 0; row < rows; ++row) {
      while (gather.rows() < bounds[row + 1]) gather.copy({row, row + 1});
    }
  }
  std::optional<int> offsetsFromInput() const override { return kLike; }
  OpAttributes attributes() const override {
    return {"expand_rows", {{"over_sub_sequences", overSubSequences}}};
  }

  bool overSubSequences;
};

Value emitSegmentMax(Value x, const SegmentSpec& segments, bool outputsIndices) {
  return x.graph->addNode(std::make_shared<SegmentMaxOp>(segments, outputsIndices), {x},
                          {pooledType(x, segments), {TensorKind::kDense, x.width()}})[0];
}

}  // namespace

Value segmentReduce(Value x, SegmentSpec segments, Reduction reduction) {
  return emit(SegmentReduceOp(segments, reduction), {x}, pooledType(x, segments));
}

bool takesFirstSteps(const Node& node) {
  const auto* op = node.as<SegmentReduceOp>();
  return op && op->reduction == Reduction::kFirst && !op->segments.areSubSequences &&
         op->segments.window <= 0;
}

Value segmentMax(Value x, SegmentSpec segments) { return emitSegmentMax(x, segments, false); }

Value segmentArgmax(Value x, SegmentSpec segments) { return emitSegmentMax(x, segments, true); }

Value expandRows(Value x, Value like, bool overSubSequences) {
  return emit(ExpandOp(overSubSequences), {x, like}, like.type().dense(x.width()));
}

}  // namespace paddle
