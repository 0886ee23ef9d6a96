#include "paddle/ops/recurrent/GridLstm.h"
#include "paddle/ops/recurrent/Gru.h"
#include "paddle/ops/recurrent/Lstm.h"
#include "paddle/ops/recurrent/SimpleRnn.h"
#include "paddle/ops/sequence/SegmentReduce.h"
#include "paddle/ops/sequence/SequenceConvolution.h"
#include "paddle/ops/sequence/SequenceSlice.h"
#include "paddle/ops/tests/OpTest.h"

namespace paddle {
namespace {

using testing::ElementsAre;

struct SequenceOps : OpTest {
  /// One is empty, and one is long enough for a weight to be packed.
  Value ragged(int64_t width) { return sequences({.starts = {0, 2, 2, 11, 14}}, width); }
  Value nested(int64_t width) {
    return sequences(
        {.starts = {0, 3, 3, 7}, .subStarts = {0, 2, 3, 3, 7}, .firstSubs = {0, 2, 2, 4}}, width,
        Level::kNested);
  }
  Value column(std::vector<float> values, std::vector<int32_t> starts) {
    return trained({.type = {Kind::kDense, 1, Level::kSequence},
                    .values = std::move(values),
                    .sequences = {.starts = std::move(starts)}});
  }
  Value positions(std::vector<float> values, int64_t width) {
    return data({.type = {Kind::kDense, width}, .values = std::move(values)});
  }
  std::vector<float> valuesOf(Value y) { return run(y, false, false).value.values; }
};

TEST_F(SequenceOps, Pooling) {
  const Value x = ragged(2);
  checkGradients(
      concat({segmentReduce(x, {}, Pooling::kSum), segmentReduce(x, {}, Pooling::kAverage),
              segmentReduce(x, {}, Pooling::kSumOverSqrt), segmentReduce(x, {}, Pooling::kFirst),
              segmentReduce(x, {}, Pooling::kLast)}));
}
TEST_F(SequenceOps, Largest) {
  checkGradients(segmentMax(column({1, 3, 2, -2, -1}, {0, 3, 3, 5}), {.window = 2}));
}
TEST_F(SequenceOps, Expand) { checkGradients(expandRows(input(4, 2), nested(1), true)); }
TEST_F(SequenceOps, Join) {
  checkGradients(joinInTime(ragged(2), sequences({.starts = {0, 0, 1, 3, 3}}, 2)));
}
TEST_F(SequenceOps, Reshape) { checkGradients(reshapeSequences(ragged(4), 2)); }
TEST_F(SequenceOps, Part) {
  checkGradients(partOfEachSequence(ragged(2), ids({1, 0, 4, 0}, 9), ids({1, 0, 3, 3}, 9)));
}
TEST_F(SequenceOps, OverlappingSlices) {
  checkGradients(sliceSequences(nested(2), positions({0, 1, 0, -1, -1, 9, 2, 1}, 2), std::nullopt));
}
TEST_F(SequenceOps, RepeatedSubSequences) {
  checkGradients(selectSubSequences(nested(2), positions({1, 0, -1, 7, 1, 1}, 2)));
}
TEST_F(SequenceOps, Window) { checkGradients(rowsInWindow(ragged(2), {-3, 2}, parameter(4, 2))); }
TEST_F(SequenceOps, RowConvolution) { checkGradients(convolveRows(ragged(2), parameter(3, 2))); }

TEST_F(SequenceOps, PlainRnn) {
  checkGradients(
      simpleRnn(ragged(2), parameter(2, 2), {.function = fn::SoftSign{}, .reversed = true}), 1e-3);
}
TEST_F(SequenceOps, PlainRnnWithSoftmax) {
  checkGradients(simpleRnn(ragged(3), parameter(3, 3), {.isSoftmax = true}));
}
TEST_F(SequenceOps, LstmsThatShareEverything) {
  const Value x = ragged(8);
  const Value weight = parameter(2, 8);
  const Value bias = parameter(1, 14);
  checkGradients(lstm(x, weight, bias, {}) + lstm(x, weight, bias, {.reversed = true}));
}
TEST_F(SequenceOps, GrusThatShareAWeight) {
  const Value x = ragged(6);
  const Value weight = parameter(2, 6);
  checkGradients(gru(x, weight, parameter(1, 6), {}, false) +
                 gru(x, weight, std::nullopt, {}, true));
}
TEST_F(SequenceOps, LstmStepAndItsCell) {
  graph.location.name = "step";
  const Value before = input(3, 2);
  const Value h = lstmStep(input(3, 8), before, parameter(1, 6), {});
  checkGradients(concat({h, cellOfLstmStep(graph, "step").value(), before}));
}
TEST_F(SequenceOps, GruStep) {
  const Value before = input(3, 2);
  checkGradients(gruStep(input(3, 6), before, parameter(2, 6), parameter(1, 6), {}) + before);
}
TEST_F(SequenceOps, GridLstm) {
  const Value x = sequences({.starts = {0, 6, 12}, .grid = {2, 3}}, 10);
  checkGradients(gridLstm(x, parameter(2, 10), parameter(1, 18), {}, {true, false}));
}

TEST_F(SequenceOps, AGridOfOneAxisIsAnLstm) {
  const Value x = ragged(4 * 19);
  const Value weight = parameter(19, 4 * 19);
  const Value bias = parameter(1, 7 * 19);
  EXPECT_THAT(valuesOf(gridLstm(x, weight, bias, {}, {false})),
              Pointwise(FloatNear(1e-4), valuesOf(lstm(x, weight, bias, {.reversed = true}))));
}

TEST_F(SequenceOps, AnEmptySpanGivesZeros) {
  const Value x = column({-1, -2, -3}, {0, 0, 2, 2, 3, 3});
  EXPECT_THAT(valuesOf(segmentMax(x, {})), ElementsAre(0, -1, 0, -3, 0));
  EXPECT_THAT(valuesOf(segmentReduce(x, {}, Pooling::kFirst)), ElementsAre(0, -1, 0, -3, 0));
  EXPECT_THAT(valuesOf(segmentReduce(x, {}, Pooling::kLast)), ElementsAre(0, -2, 0, -3, 0));
  EXPECT_THAT(
      run(segmentReduce(x, {.window = 1}, Pooling::kSum), false, false).value.sequences.starts,
      ElementsAre(0, 0, 2, 2, 3, 3));
}

TEST_F(SequenceOps, BatchWithoutRows) {
  const Value x =
      data({.type = {Kind::kDense, 1, Level::kSequence}, .sequences = {.starts = {0, 0, 0}}});
  Value h = lstm(matmul(x, parameter(1, 48)), parameter(12, 48), parameter(1, 84), {});
  h = simpleRnn(gru(h, parameter(4, 12), parameter(1, 12), {}, true), parameter(4, 4), {});
  h = convolveRows(rowsInWindow(h, {-1, 1}, parameter(1, 4)), parameter(2, 8));
  const Outcome outcome = run(objective(sumEachRow(segmentMax(h, {})), 1));
  EXPECT_THAT(outcome.value.values, ElementsAre(0, 0));
  EXPECT_THAT(outcome.gradients, testing::Each(testing::Each(0)));
}

}  // namespace
}  // namespace paddle
