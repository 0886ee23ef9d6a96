#include "paddle/ops/recurrent/GridLstm.h"
#include "paddle/ops/recurrent/Gru.h"
#include "paddle/ops/recurrent/Lstm.h"
#include "paddle/ops/recurrent/PackedSequenceOrder.h"
#include "paddle/ops/recurrent/SimpleRnn.h"
#include "paddle/ops/sequence/SegmentReduce.h"
#include "paddle/ops/sequence/SequenceConvolution.h"
#include "paddle/ops/tests/OpTest.h"

namespace paddle {
namespace {

// The rows are [0], [], [1 2 3] and [4 5].
constexpr std::array<int32_t, 5> kRaggedStarts{0, 1, 1, 4, 6};

TEST(PackedSequenceOrder, IsTimeMajorAndSortedByLength) {
  PackedSequenceOrder order;
  order.assign(kRaggedStarts, /*reverse=*/false);
  ASSERT_EQ(order.stepCount(), 3);
  EXPECT_THAT((std::array{order.batchSize(0), order.batchSize(1), order.batchSize(2)}),
              ElementsAre(3, 2, 1));
  EXPECT_THAT(order.sortedIndices(), ElementsAre(2, 3, 0, 1));
  EXPECT_THAT(order.unsortedIndices(), ElementsAre(2, 3, 0, 1));
  EXPECT_THAT(order.packIndices(), ElementsAre(1, 4, 0, 2, 5, 3));
  EXPECT_THAT(order.unpackIndices(), ElementsAre(2, 0, 3, 5, 1, 4));
  EXPECT_THAT(order.previousRows(), ElementsAre(-1, -1, 1, 2, -1, 4));

  order.assign(kRaggedStarts, /*reverse=*/true);
  EXPECT_THAT(order.packIndices(), ElementsAre(3, 5, 0, 2, 4, 1));
  EXPECT_THAT(order.unpackIndices(), ElementsAre(2, 5, 3, 0, 4, 1));
  EXPECT_THAT(order.previousRows(), ElementsAre(-1, 2, 3, -1, 5, -1));
}

TEST(PackedSequenceOrder, KeepsTheOrderOfEqualLengths) {
  PackedSequenceOrder order;
  order.assign(std::array{0, 1, 2, 4}, /*reverse=*/false);
  EXPECT_THAT(order.sortedIndices(), ElementsAre(2, 0, 1));
  EXPECT_THAT(order.unsortedIndices(), ElementsAre(1, 2, 0));
}

struct RecurrentOps : OpTest {
  /// One sequence is empty, and one is long enough for a weight to be packed.
  Value ragged(int64_t width) { return sequences({.starts = {0, 2, 2, 11, 14}}, width); }
};

TEST_F(RecurrentOps, SimpleRnn) {
  checkGradients(
      simpleRnn(ragged(2), parameter(2, 2), {.function = fn::SoftSign{}, .reversed = true}), 1e-3);
}
TEST_F(RecurrentOps, SimpleRnnWithSoftmax) {
  checkGradients(simpleRnn(ragged(3), parameter(3, 3), {.isSoftmax = true}));
}
TEST_F(RecurrentOps, LstmsThatShareEverything) {
  const Value x = ragged(8);
  const Value weight = parameter(2, 8);
  const Value bias = parameter(1, 14);
  checkGradients(lstm(x, weight, bias, {}) + lstm(x, weight, bias, {.reversed = true}));
}
TEST_F(RecurrentOps, GrusThatShareAWeight) {
  const Value x = ragged(6);
  const Value weight = parameter(2, 6);
  checkGradients(gru(x, weight, parameter(1, 6), {}, false) +
                 gru(x, weight, std::nullopt, {}, true));
}
TEST_F(RecurrentOps, LstmStepAndItsCell) {
  graph.location.name = "step";
  const Value before = input(3, 2);
  const Value h = lstmStep(input(3, 8), before, parameter(1, 6), {});
  checkGradients(concat({h, lstmStepCellState(graph, "step").value(), before}));
}
TEST_F(RecurrentOps, GruStep) {
  const Value before = input(3, 2);
  checkGradients(gruStep(input(3, 6), before, parameter(2, 6), parameter(1, 6), {}) + before);
}
TEST_F(RecurrentOps, GridLstm) {
  const Value x = sequences({.starts = {0, 6, 12}, .grid = {2, 3}}, 10);
  checkGradients(gridLstm(x, parameter(2, 10), parameter(1, 18), {}, {true, false}));
}

TEST_F(RecurrentOps, AGridOfOneAxisIsAnLstm) {
  const Value x = ragged(4 * 19);
  const Value weight = parameter(19, 4 * 19);
  const Value bias = parameter(1, 7 * 19);
  EXPECT_THAT(valuesOf(gridLstm(x, weight, bias, {}, {false})),
              Pointwise(FloatNear(1e-4), valuesOf(lstm(x, weight, bias, {.reversed = true}))));
}

TEST_F(RecurrentOps, BatchWithoutRows) {
  const Value x = data({.type = {TensorKind::kDense, 1, SequenceLevel::kSequence},
                        .sequences = {.starts = {0, 0, 0}}});
  Value h = lstm(matmul(x, parameter(1, 48)), parameter(12, 48), parameter(1, 84), {});
  h = simpleRnn(gru(h, parameter(4, 12), parameter(1, 12), {}, true), parameter(4, 4), {});
  h = rowConvolution(contextWindow(h, {-1, 1}, parameter(1, 4)), parameter(2, 8));
  const RunResult outcome = run(objective(rowSum(segmentMax(h, {})), 1));
  EXPECT_THAT(outcome.value.values, ElementsAre(0, 0));
  EXPECT_THAT(outcome.gradients, testing::Each(testing::Each(0)));
}

}  // namespace
}  // namespace paddle
