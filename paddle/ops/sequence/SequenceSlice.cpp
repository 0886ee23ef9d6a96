#include "paddle/ops/sequence/SequenceSlice.h"

#include <cmath>
#include <limits>

#include "paddle/ops/OptionalInput.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/sequence/WeightedGather.h"
#include "paddle/tensor/ColumnViews.h"

namespace paddle {
namespace {

constexpr float kNoMore = -1;

/// An input that must have `rows` rows, one for each sequence that it cuts.
Column positionsOnHost(OpContext& context, int input, int64_t rows, const char* argument) {
  if (const int64_t found = context.input(input).rows; found != rows) {
    fail("'{}' needs a row for each of the {} sequences that it cuts in this batch, but has {}",
         argument, rows, found);
  }
  return context.inputOnHost(input);
}

int64_t positionAmong(float position, int64_t count, const char* argument, const char* items) {
  if (!(position >= 0 && static_cast<double>(position) < static_cast<double>(count)))
    fail("'{}' has the position {}, but that sequence has {} {}", argument, position, count, items);
  return static_cast<int64_t>(position);
}

struct JoinOp : WeightedGatherOp {
  void write(OpContext& context, WeightedGather& recipe) const override {
    const SequenceOffsets& a = *context.input(0).sequences;
    const SequenceOffsets& b = *context.input(1).sequences;
    if (a.count() != b.count()) {
      fail("its inputs must have the same number of sequences, but in this batch have {} and {}",
           a.count(), b.count());
    }
    for (int64_t i = 0; i < a.count(); ++i) {
      recipe.copy(runOf(a.starts, i), 0);
      recipe.copy(runOf(b.starts, i), 1);
      recipe.endSequence();
    }
  }
  int sourceCount() const override { return 2; }
  OpAttributes attributes() const override { return {"join_in_time"}; }
};

struct ReshapeOp : ViewOp {
  explicit ReshapeOp(int64_t newWidth) : width(newWidth) {}

  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    SequenceOffsets& reshaped = context.newSequences();
    for (int64_t i = 0; i < (x.sequences ? x.sequences->count() : x.rows); ++i) {
      const int64_t length = x.sequences ? runOf(x.sequences->starts, i).size() : 1;
      if (length * x.type.width % width != 0) {
        fail("a sequence of {} rows of size {} does not make whole rows of size {}", length,
             x.type.width, width);
      }
      reshaped.starts.push_back(
          static_cast<int32_t>(reshaped.starts.back() + length * x.type.width / width));
    }
    context.outputTensor() = {.type = {Kind::kDense, width, Level::kSequence},
                              .rows = reshaped.starts.back(),
                              .values = x.values,
                              .sequences = &reshaped};
  }

  OpAttributes attributes() const override { return {"reshape_sequences"}; }

  int64_t width;
};

struct PartOp : WeightedGatherOp {
  enum Input { kX, kOffsets, kSizes };

  void write(OpContext& context, WeightedGather& recipe) const override {
    const SequenceOffsets& x = *context.input(kX).sequences;
    const std::vector<int32_t> offsets =
        positionsOnHost(context, kOffsets, x.count(), "offsets").ids;
    const std::vector<int32_t> sizes = positionsOnHost(context, kSizes, x.count(), "sizes").ids;
    for (int64_t i = 0; i < x.count(); ++i) {
      const Range whole = runOf(x.starts, i);
      const Range part{whole.begin + offsets[i], whole.begin + offsets[i] + sizes[i]};
      if (offsets[i] < 0 || sizes[i] < 0 || part.end > whole.end) {
        fail("it cannot take {} rows from offset {} of a sequence that has {}", sizes[i],
             offsets[i], whole.size());
      }
      recipe.copy(part);
      recipe.endSequence();
    }
  }
};

struct SliceOp : WeightedGatherOp {
  SliceOp(bool firsts, bool lasts) : hasFirsts(firsts), hasLasts(lasts) {}

  void write(OpContext& context, WeightedGather& recipe) const override {
    const Tensor& x = context.input(0);
    const std::vector<int32_t>& bounds = x.sequences->innermost(x.type.level);
    const int64_t count = std::ssize(bounds) - 1;
    const int64_t width = context.input(1).type.width;
    std::vector<float> firsts;
    std::vector<float> lasts;
    if (hasFirsts) firsts = positionsOnHost(context, 1, count, "starts").values;
    if (hasLasts) lasts = positionsOnHost(context, context.inputCount() - 1, count, "ends").values;

    const bool isNested = x.type.level == Level::kNested;
    const auto slice = [&](int64_t run) {
      const Range rows = runOf(bounds, run);
      for (int64_t k = run * width; k < (run + 1) * width; ++k) {
        if ((hasFirsts && firsts[k] == kNoMore) || (hasLasts && lasts[k] == kNoMore)) return;
        const int64_t first =
            hasFirsts ? positionAmong(firsts[k], rows.size(), "starts", "rows") : 0;
        const int64_t last =
            hasLasts ? positionAmong(lasts[k], rows.size(), "ends", "rows") : rows.size() - 1;
        if (last < first) fail("a slice ends at {}, before its start at {}", last, first);
        recipe.copy({rows.begin + first, rows.begin + last + 1});
        isNested ? recipe.endSubSequence() : recipe.endSequence();
      }
    };
    for (int64_t i = 0; i < x.sequences->count(); ++i) {
      const Range runs = isNested ? runOf(x.sequences->firstSubs, i) : Range{i, i + 1};
      for (int64_t run = runs.begin; run < runs.end; ++run) slice(run);
      if (isNested) recipe.endSequence();
    }
  }

  bool hasFirsts;
  bool hasLasts;
};

struct SelectOp : WeightedGatherOp {
  void write(OpContext& context, WeightedGather& recipe) const override {
    constexpr const char* kArgument = "selected_indices";
    const SequenceOffsets& x = *context.input(0).sequences;
    const std::vector<float> positions = positionsOnHost(context, 1, x.count(), kArgument).values;
    const int64_t width = context.input(1).type.width;
    for (int64_t i = 0; i < x.count(); ++i) {
      const Range subs = runOf(x.firstSubs, i);
      for (int64_t k = i * width; k < (i + 1) * width && positions[k] != kNoMore; ++k) {
        const int64_t position =
            positionAmong(positions[k], subs.size(), kArgument, "sub-sequences");
        recipe.copy(runOf(x.subStarts, subs.begin + position));
        recipe.endSubSequence();
      }
      recipe.endSequence();
    }
  }
};

struct BestPositionsOp : Op {
  explicit BestPositionsOp(int64_t k) : count(k) {}

  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    const std::vector<int32_t>& bounds = x.sequences->innermost(x.type.level);
    std::vector<float> scores = context.inputOnHost(0).values;
    std::ranges::replace_if(
        scores, [](float score) { return std::isnan(score); },
        -std::numeric_limits<float>::infinity());

    const Matrix y = context.newOutput(0, std::ssize(bounds) - 1, count, nullptr);
    std::vector<float> best(y.size(), kNoMore);
    for (int64_t run = 0; run < y.rows; ++run) {
      const auto own = std::span(scores).subspan(bounds[run], runOf(bounds, run).size());
      std::ranges::copy(ranking(own, count), best.begin() + run * count);
    }
    context.writeFromHost(best, storeIn(y));
  }
  bool passesGradientTo(int /*input*/) const override { return false; }

  int64_t count;
};

Type plainSequenceOf(int64_t width) { return {Kind::kDense, width, Level::kSequence}; }

}  // namespace

Value joinInTime(Value a, Value b) { return emit(JoinOp{}, {a, b}, plainSequenceOf(a.width())); }

Value reshapeSequences(Value x, int64_t width) {
  return emit(ReshapeOp(width), {x}, plainSequenceOf(width));
}

Value partOfEachSequence(Value x, Value offsets, Value sizes) {
  return emit(PartOp{}, {x, offsets, sizes}, plainSequenceOf(x.width()));
}

Value sliceSequences(Value x, std::optional<Value> firsts, std::optional<Value> lasts) {
  const std::vector<Value> inputs = withOptional(withOptional({x}, firsts), lasts);
  return emit(SliceOp(firsts.has_value(), lasts.has_value()), inputs, x.type());
}

Value selectSubSequences(Value x, Value positions) {
  return emit(SelectOp{}, {x, positions}, x.type());
}

Value topK(Value scores, int64_t count) {
  return emit(BestPositionsOp(count), {scores}, {Kind::kDense, count});
}

}  // namespace paddle
