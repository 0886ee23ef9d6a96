#include "paddle/ops/sequence/SequenceConvolution.h"

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/SegmentReduce.h"
#include "paddle/kernels/SequenceConvolution.h"
#include "paddle/ops/OptionalInput.h"
#include "paddle/ops/sequence/CarriedState.h"
#include "paddle/ops/sequence/WeightedGather.h"
#include "paddle/tensor/HostMemory.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

enum WindowInput { kX, kPadding, kFilters = kPadding };

struct ContextWindowOp : WeightedGatherOp {
  ContextWindowOp(Range offsets, bool padded) : window(offsets), isPadded(padded) {}

  void build(OpContext& context, WeightedGather& gather) const override {
    const ConstMatrix rows = context.matrix(kX);
    requireRoomFor(static_cast<double>(rows.rows) * static_cast<double>(window.size()),
                   WeightedGather::kBytesPerRow + sizeof(float) * static_cast<double>(rows.cols));
    const SequenceOffsets& x = *context.input(kX).sequences;
    for (int64_t i = 0; i < x.count(); ++i) {
      const Range sequence = segmentOf(x.starts, i);
      for (int64_t t = sequence.begin; t < sequence.end; ++t) {
        for (int64_t row = t + window.begin; row < t + window.end; ++row)
          read(row, sequence, gather);
      }
    }
  }

  void read(int64_t row, Range sequence, WeightedGather& gather) const {
    if (sequence.contains(row)) {
      gather.add(row);
    } else if (isPadded) {
      const int64_t beyond = row - (row < sequence.begin ? sequence.begin : sequence.end);
      gather.add(std::max<int64_t>(0, -window.begin) + beyond, 1, kPadding);
    }
    gather.endRow();
  }

  int sourceCount() const override { return isPadded ? 2 : 1; }
  int64_t rowsPerOutputRow() const override { return window.size(); }
  std::optional<int> offsetsFromInput() const override { return kX; }
  OpAttributes attributes() const override {
    return {"context_window", {{"begin", window.begin}, {"end", window.end}}};
  }

  Range window;
  bool isPadded;
};

struct CarriedContextOp : Op, CarriedState {
  explicit CarriedContextOp(int64_t rows) : CarriedState(true), count(rows) {}

  void forward(OpContext& context) const override {
    if (const int64_t sequences = context.input(kX).sequences->count(); sequences != 1) {
      fail("with --prev_batch_state a context_projection needs one sequence to a batch, not {}",
           sequences);
    }
    const auto copy = [&](const ConstMatrix& from, const Matrix& to) {
      context.run(kernel::Unary{.x = from, .y = storeIn(to)});
    };
    const ConstMatrix x = context.matrix(kX);
    const Matrix stream = carried(context, count, x.cols);
    const Matrix y = context.newOutput(0, count, x.cols, nullptr);
    copy(isFirstBatch() && context.inputCount() > kPadding ? context.matrix(kPadding) : stream, y);

    const int64_t added = std::min(count, x.rows);
    copy(y.rowRange({added, count}), stream.rowRange({0, count - added}));
    copy(x.rowRange({x.rows - added, x.rows}), stream.rowRange({count - added, count}));
  }

  void backward(OpContext& context) const override {
    context.run(kernel::Unary{.function = fn::Linear{isFirstBatch() ? 1.F : 0.F},
                              .x = context.outputGradient(),
                              .y = context.inputGradient(kPadding)});
  }
  bool isDifferentiable(int input) const override { return input == kPadding; }

  int64_t count;
};

struct RowConvolutionOp : Op {
  /// For each row, the number of taps that stay within its sequence, looking ahead or back.
  static const int32_t* tapCounts(OpContext& context, bool ahead) {
    thread_local std::array<std::vector<int32_t>, 2> lists;
    std::vector<int32_t>& counts = lists[ahead ? 1 : 0];
    counts.clear();
    const SequenceOffsets& x = *context.input(kX).sequences;
    for (int64_t i = 0; i < x.count(); ++i) {
      const Range rows = segmentOf(x.starts, i);
      for (int64_t t = rows.begin; t < rows.end; ++t) {
        const int64_t available = ahead ? rows.end - t : t - rows.begin + 1;
        counts.push_back(static_cast<int32_t>(std::min(available, context.input(kFilters).rows)));
      }
    }
    return context.onDevice(counts);
  }

  void forward(OpContext& context) const override {
    context.run(kernel::RowConvolution{context.matrix(kX), context.matrix(kFilters),
                                       tapCounts(context, true), 1, storeIn(context.newOutput())});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    if (context.needsGradient(kX)) {
      context.run(kernel::RowConvolution{dy, context.matrix(kFilters), tapCounts(context, false),
                                         -1, context.inputGradient(kX)});
    }
    if (context.needsGradient(kFilters)) {
      context.run(kernel::RowConvolutionFilterGradient{
          context.matrix(kX), dy, tapCounts(context, true), context.inputGradient(kFilters)});
    }
  }

  OpAttributes attributes() const override { return {"row_convolution"}; }
};

}  // namespace

Value contextWindow(Value x, Range window, std::optional<Value> padding) {
  return emit(ContextWindowOp(window, padding.has_value()), withOptional({x}, padding),
              x.type().dense(window.size() * x.width()));
}

Value carriedContext(Value x, int64_t count, std::optional<Value> padding) {
  return emit(CarriedContextOp(count), withOptional({x}, padding), {TensorKind::kDense, x.width()});
}

Value rowConvolution(Value x, Value filters) {
  return emit(RowConvolutionOp{}, {x, filters}, x.type());
}

}  // namespace paddle
