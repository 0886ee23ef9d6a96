#include "paddle/ops/sequence/SequenceSlice.h"

#include "paddle/ops/OptionalInput.h"
#include "paddle/ops/dense/View.h"
#include "paddle/ops/sequence/WeightedGather.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

constexpr float kEndOfList = -1;

/// Copies an input to the host, and checks that it has `rows` rows: one for each sequence.
HostTensor positionsOnHost(OpContext& context, int input, int64_t rows, const char* argument) {
  if (const int64_t found = context.input(input).rows; found != rows) {
    fail("'{}' needs a row for each of the {} sequences that it cuts in this batch, but has {}",
         argument, rows, found);
  }
  return context.inputOnHost(input);
}

int64_t checkedPosition(float position, int64_t count, const char* argument, const char* items) {
  if (!(position >= 0 && static_cast<double>(position) < static_cast<double>(count)))
    fail("'{}' has the position {}, but that sequence has {} {}", argument, position, count, items);
  return static_cast<int64_t>(position);
}

struct ConcatSequencesOp : WeightedGatherOp {
  void build(OpContext& context, WeightedGather& gather) const override {
    const SequenceOffsets& a = *context.input(0).sequences;
    const SequenceOffsets& b = *context.input(1).sequences;
    if (a.count() != b.count()) {
      fail("its inputs must have the same number of sequences, but in this batch have {} and {}",
           a.count(), b.count());
    }
    for (int64_t i = 0; i < a.count(); ++i) {
      gather.copy(segmentOf(a.starts, i), 0);
      gather.copy(segmentOf(b.starts, i), 1);
      gather.endSequence();
    }
  }
  int sourceCount() const override { return 2; }
  OpAttributes attributes() const override { return {"concat_sequences"}; }
};

struct ReshapeSequencesOp : ViewOp {
  explicit ReshapeSequencesOp(int64_t newWidth) : width(newWidth) {}

  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    SequenceOffsets& reshaped = context.newSequences();
    for (int64_t i = 0; i < (x.sequences ? x.sequences->count() : x.rows); ++i) {
      const int64_t length = x.sequences ? segmentOf(x.sequences->starts, i).size() : 1;
      if (length * x.type.width % width != 0) {
        fail("a sequence of {} rows of size {} does not make whole rows of size {}", length,
             x.type.width, width);
      }
      reshaped.starts.push_back(
          static_cast<int32_t>(reshaped.starts.back() + length * x.type.width / width));
    }
    context.outputTensor() = {.type = {TensorKind::kDense, width, SequenceLevel::kSequence},
                              .rows = reshaped.starts.back(),
                              .values = x.values,
                              .sequences = &reshaped};
  }

  OpAttributes attributes() const override { return {"reshape_sequences"}; }

  int64_t width;
};

struct NarrowSequencesOp : WeightedGatherOp {
  enum Input { kX, kOffsets, kSizes };

  void build(OpContext& context, WeightedGather& gather) const override {
    const SequenceOffsets& x = *context.input(kX).sequences;
    const std::vector<int32_t> offsets =
        positionsOnHost(context, kOffsets, x.count(), "offsets").ids;
    const std::vector<int32_t> sizes = positionsOnHost(context, kSizes, x.count(), "sizes").ids;
    for (int64_t i = 0; i < x.count(); ++i) {
      const Range whole = segmentOf(x.starts, i);
      const Range part{whole.begin + offsets[i], whole.begin + offsets[i] + sizes[i]};
      if (offsets[i] < 0 || sizes[i] < 0 || part.end > whole.end) {
        fail("it cannot take {} rows from offset {} of a sequence that has {}", sizes[i],
             offsets[i], whole.size());
      }
      gather.copy(part);
      gather.endSequence();
    }
  }

  OpAttributes attributes() const override { return {"narrow_sequences"}; }
};

struct TruncateToFirstStepOp : WeightedGatherOp {
  void build(OpContext& context, WeightedGather& gather) const override {
    checkSameRows(context.input(1), context.input(0));
    const SequenceOffsets& sequences = *context.input(1).sequences;
    for (int64_t i = 0; i < sequences.count(); ++i) {
      const Range rows = segmentOf(sequences.starts, i);
      gather.copy({rows.begin, std::min(rows.begin + 1, rows.end)});
      gather.endSequence();
    }
  }
};

struct SliceSequencesOp : WeightedGatherOp {
  SliceSequencesOp(bool firsts, bool lasts) : hasFirsts(firsts), hasLasts(lasts) {}

  void build(OpContext& context, WeightedGather& gather) const override {
    const Tensor& x = context.input(0);
    const std::vector<int32_t>& bounds = x.sequences->innermost(x.type.level);
    const int64_t count = std::ssize(bounds) - 1;
    const int64_t width = context.input(1).type.width;
    std::vector<float> firsts;
    std::vector<float> lasts;
    if (hasFirsts) firsts = positionsOnHost(context, 1, count, "starts").values;
    if (hasLasts) lasts = positionsOnHost(context, context.inputCount() - 1, count, "ends").values;

    const bool isNested = x.type.level == SequenceLevel::kNested;
    const auto slice = [&](int64_t run) {
      const Range rows = segmentOf(bounds, run);
      for (int64_t k = run * width; k < (run + 1) * width; ++k) {
        if ((hasFirsts && firsts[k] == kEndOfList) || (hasLasts && lasts[k] == kEndOfList)) return;
        const int64_t first =
            hasFirsts ? checkedPosition(firsts[k], rows.size(), "starts", "rows") : 0;
        const int64_t last =
            hasLasts ? checkedPosition(lasts[k], rows.size(), "ends", "rows") : rows.size() - 1;
        if (last < first) fail("a slice ends at {}, before its start at {}", last, first);
        gather.copy({rows.begin + first, rows.begin + last + 1});
        isNested ? gather.endSubSequence() : gather.endSequence();
      }
    };
    for (int64_t i = 0; i < x.sequences->count(); ++i) {
      const Range runs = isNested ? segmentOf(x.sequences->firstSubSequences, i) : Range{i, i + 1};
      for (int64_t run = runs.begin; run < runs.end; ++run) slice(run);
      if (isNested) gather.endSequence();
    }
  }

  OpAttributes attributes() const override {
    return {"slice_sequences", {{"has_firsts", hasFirsts}, {"has_lasts", hasLasts}}};
  }

  bool hasFirsts;
  bool hasLasts;
};

struct SelectSubSequencesOp : WeightedGatherOp {
  void build(OpContext& context, WeightedGather& gather) const override {
    constexpr const char* kArgument = "selected_indices";
    const SequenceOffsets& x = *context.input(0).sequences;
    const std::vector<float> positions = positionsOnHost(context, 1, x.count(), kArgument).values;
    const int64_t width = context.input(1).type.width;
    for (int64_t i = 0; i < x.count(); ++i) {
      const Range subs = segmentOf(x.firstSubSequences, i);
      for (int64_t k = i * width; k < (i + 1) * width && positions[k] != kEndOfList; ++k) {
        const int64_t position =
            checkedPosition(positions[k], subs.size(), kArgument, "sub-sequences");
        gather.copy(segmentOf(x.subStarts, subs.begin + position));
        gather.endSubSequence();
      }
      gather.endSequence();
    }
  }

  OpAttributes attributes() const override { return {"select_sub_sequences"}; }
};

TensorType plainSequenceOf(int64_t width) {
  return {TensorKind::kDense, width, SequenceLevel::kSequence};
}

}  // namespace

Value concatSequences(Value a, Value b) {
  return emit(ConcatSequencesOp{}, {a, b}, plainSequenceOf(a.width()));
}

Value reshapeSequences(Value x, int64_t width) {
  return emit(ReshapeSequencesOp(width), {x}, plainSequenceOf(width));
}

Value narrowSequences(Value x, Value offsets, Value sizes) {
  return emit(NarrowSequencesOp{}, {x, offsets, sizes}, plainSequenceOf(x.width()));
}

Value truncateToFirstStep(Value x, Value like) {
  return emit(TruncateToFirstStepOp{}, {x, like}, x.type());
}

Value sliceSequences(Value x, std::optional<Value> firsts, std::optional<Value> lasts) {
  const std::vector<Value> inputs = withOptional(withOptional({x}, firsts), lasts);
  return emit(SliceSequencesOp(firsts.has_value(), lasts.has_value()), inputs, x.type());
}

Value selectSubSequences(Value x, Value positions) {
  return emit(SelectSubSequencesOp{}, {x, positions}, x.type());
}

}  // namespace paddle
