#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/sequence/SegmentReduce.h"
#include "paddle/ops/sequence/SequenceConvolution.h"
#include "paddle/ops/sequence/SequenceSlice.h"
#include "paddle/ops/tests/OpTest.h"

namespace paddle {
namespace {

struct SequenceOps : OpTest {
  /// Four sequences, of which one is empty.
  Value ragged(int64_t width) { return sequences({.starts = {0, 2, 2, 11, 14}}, width); }
  Value nested(int64_t width) {
    return sequences(
        {.starts = {0, 3, 3, 7}, .subStarts = {0, 2, 3, 3, 7}, .firstSubSequences = {0, 2, 2, 4}},
        width, SequenceLevel::kNested);
  }
  Value column(std::vector<float> values, std::vector<int32_t> starts) {
    return trained({.type = {TensorKind::kDense, 1, SequenceLevel::kSequence},
                    .values = std::move(values),
                    .sequences = {.starts = std::move(starts)}});
  }
  Value positions(std::vector<float> values, int64_t width) {
    return data({.type = {TensorKind::kDense, width}, .values = std::move(values)});
  }
};

TEST_F(SequenceOps, Reduction) {
  const Value x = ragged(2);
  checkGradients(
      concat({segmentReduce(x, {}, Reduction::kSum), segmentReduce(x, {}, Reduction::kMean),
              segmentReduce(x, {}, Reduction::kSumOverSqrt),
              segmentReduce(x, {}, Reduction::kFirst), segmentReduce(x, {}, Reduction::kLast)}));
}
TEST_F(SequenceOps, SegmentMax) {
  checkGradients(segmentMax(column({1, 3, 2, -2, -1}, {0, 3, 3, 5}), {.window = 2}));
}
// Each column's gradient is in one of 15 rows, so the optimized plan takes the sparse products.
TEST_F(SequenceOps, ALinearLayerUnderAMaxOverLongSequences) {
  std::vector<float> values = dice.floats(30 * 2, -0.1, 0.1);
  for (const int peak : {4, 13, 35, 50}) values[peak] = 1;  // Far from a tie.
  const Value x = trained({.type = {TensorKind::kDense, 2, SequenceLevel::kSequence},
                           .values = values,
                           .sequences = {.starts = {0, 15, 30}}});
  const Value y = map(fn::Tanh{}, matmul(x, parameter(2, 3, {1, 0.2, 0.7, -0.1, 0.9, 0.1})));
  checkGradients(segmentMax(y, {}));
}
TEST_F(SequenceOps, Expand) { checkGradients(expandRows(input(4, 2), nested(1), true)); }
TEST_F(SequenceOps, ConcatSequences) {
  checkGradients(concatSequences(ragged(2), sequences({.starts = {0, 0, 1, 3, 3}}, 2)));
}
TEST_F(SequenceOps, Reshape) { checkGradients(reshapeSequences(ragged(4), 2)); }
TEST_F(SequenceOps, NarrowSequences) {
  checkGradients(narrowSequences(ragged(2), ids({1, 0, 4, 0}, 9), ids({1, 0, 3, 3}, 9)));
}
TEST_F(SequenceOps, OverlappingSlices) {
  checkGradients(sliceSequences(nested(2), positions({0, 1, 0, -1, -1, 9, 2, 1}, 2), std::nullopt));
}
TEST_F(SequenceOps, RepeatedSubSequences) {
  checkGradients(selectSubSequences(nested(2), positions({1, 0, -1, 7, 1, 1}, 2)));
}
TEST_F(SequenceOps, Window) { checkGradients(contextWindow(ragged(2), {-3, 2}, parameter(4, 2))); }
TEST_F(SequenceOps, RowConvolution) { checkGradients(rowConvolution(ragged(2), parameter(3, 2))); }

TEST_F(SequenceOps, AnEmptySpanGivesZeros) {
  const Value x = column({-1, -2, -3}, {0, 0, 2, 2, 3, 3});
  EXPECT_THAT(valuesOf(segmentMax(x, {})), ElementsAre(0, -1, 0, -3, 0));
  EXPECT_THAT(valuesOf(segmentReduce(x, {}, Reduction::kFirst)), ElementsAre(0, -1, 0, -3, 0));
  EXPECT_THAT(valuesOf(segmentReduce(x, {}, Reduction::kLast)), ElementsAre(0, -2, 0, -3, 0));
  EXPECT_THAT(
      run(segmentReduce(x, {.window = 1}, Reduction::kSum), false, false).value.sequences.starts,
      ElementsAre(0, 0, 2, 2, 3, 3));
}

}  // namespace
}  // namespace paddle
