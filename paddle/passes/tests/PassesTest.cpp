#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Dropout.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/Softmax.h"
#include "paddle/ops/loss/CrossEntropy.h"
#include "paddle/ops/sequence/SegmentReduce.h"
#include "paddle/ops/sequence/WeightedGather.h"
#include "paddle/ops/tests/OpTest.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

using Passes = OpTest;

TEST_F(Passes, AFullyConnectedLayerBecomesOneNode) {
  const Value x = data({.type = {TensorKind::kDense, 2}, .values = {1, 2}});
  const Value z = addBias(matmul(x, parameter(2, 3)) + matmul(x, parameter(2, 3)), parameter(1, 3));
  map(fn::Relu{}, z);
  EXPECT_EQ(makePlan(graph, Mode::kTest, false).graph.nodes.size(), 5);
  EXPECT_EQ(makePlan(graph, Mode::kTest, true).graph.nodes.size(), 1);
  z.info().isPinned = true;
  EXPECT_EQ(makePlan(graph, Mode::kTest, true).graph.nodes.size(), 2);
}

TEST_F(Passes, TheSoftmaxBeforeACrossEntropyHasNoBackwardStepUnlessItIsClipped) {
  const auto softmaxesInBackward = [&] {
    const Plan plan = makePlan(graph, Mode::kTrain, true);
    return std::ranges::count_if(plan.backwardOrder,
                                 [&](int i) { return plan.graph.nodes[i].as<SoftmaxOp>(); });
  };
  objective(crossEntropy(softmax(input(1, 3)), ids({1}, 3)), 1);
  EXPECT_EQ(softmaxesInBackward(), 0);
  objective(crossEntropy(clipGradient(softmax(input(1, 3)), 1, false), ids({1}, 3)), 1);
  EXPECT_EQ(softmaxesInBackward(), 1);
}

TEST_F(Passes, AChainNeedsTwoBuffersWithoutGradients) {
  Value x = input(2, 3);
  for (int i = 0; i < 10; ++i) x = softmax(x);
  EXPECT_EQ(makePlan(graph, Mode::kTest, true).bufferCount, 2);
  EXPECT_EQ(makePlan(graph, Mode::kTest, false).bufferCount, 11);
}

TEST_F(Passes, StepsThatNothingReadsAreNotComputed) {
  const Value x = sequences({.starts = {0, 3, 3, 4, 6}}, 3);
  const Value other = sequences({.starts = {0, 1, 2, 3, 6}}, 3);
  x.info().isPinned = other.info().isPinned = true;  // Their parameters have a row for each step.
  const Value hidden = map(fn::Tanh{}, addBias(matmul(other, parameter(3, 3)), parameter(1, 3)));
  const Value y = softmax(dropout(x, 0.3) + hidden * hidden);
  const Value first = segmentReduce(y, {}, Reduction::kFirst);
  objective(rowSum(map(fn::Square{}, first)), 1);

  const auto slices = [&] {
    return std::ranges::count_if(makePlan(graph, Mode::kTrain, true).graph.nodes,
                                 [](const Node& node) { return node.as<WeightedGatherOp>(); });
  };
  EXPECT_EQ(slices(), 3);
  const RunResult plain = run(first, false);
  const RunResult optimized = run(first, true);
  EXPECT_THAT(optimized.value.values, Pointwise(FloatNear(1e-6), plain.value.values));
  for (size_t i = 0; i < parameters.size(); ++i)
    EXPECT_THAT(optimized.gradients[i], Pointwise(FloatNear(1e-6), plain.gradients[i]));

  y.info().isPinned = true;
  EXPECT_EQ(slices(), 1);
}

class RandomGraph : public OpTest, public testing::WithParamInterface<int> {
 protected:
  Value anyValue() {
    return values[dice.roll(std::max<int>(0, values.size() - 4), values.size() - 1)];
  }

  Value anyOp() {
    switch (dice.roll(0, 13)) {
      case 0: return matmul(anyValue(), parameter(3, 3));
      case 1: return anyValue() + anyValue();
      case 2: return anyValue() - anyValue();
      case 3: return addBias(anyValue(), parameter(1, 3));
      case 4: return map(fn::Tanh{}, anyValue());
      case 5: return map(fn::SoftSign{}, anyValue());
      case 6: return clipGradient(anyValue(), 0.5, false);
      case 7: return dropout(stopGradient(anyValue()), 0.3);
      case 8: return anyValue() * softmax(anyValue());
      case 9: return matmulTransposed(anyValue(), parameter(3, 3), 3);
      case 10: return reshape(transpose(anyValue(), 3), 3);
      case 11: return batchedVecMat(softmax(anyValue()), repeatInterleave(anyValue(), 3));
      case 12: return scaleRows(sliceColumns(softmax(anyValue()), {1, 2}), anyValue());
      default: {
        const Value p = softmax(anyValue());
        objective(crossEntropy(p, ids(dice.ints(4, 0, 2), 3)), 0.5);
        return p;
      }
    }
  }

  std::vector<Value> values;
};
INSTANTIATE_TEST_SUITE_P(Passes, RandomGraph, testing::Range(0, 60));

TEST_P(RandomGraph, GivesTheSameNumbersWithAndWithoutThem) {
  dice = Dice(GetParam());
  values = {input(4, 3), input(4, 3)};
  for (int i = 0; i < 20; ++i) values.push_back(anyOp());
  objective(rowSum(map(fn::Square{}, values.back())), 1);

  const Value watched = values[dice.roll(0, 21)];
  const RunResult plain = run(watched, false);
  const RunResult optimized = run(watched, true);
  EXPECT_THAT(optimized.value.values, Pointwise(FloatNear(1e-5), plain.value.values));
  for (size_t i = 0; i < parameters.size(); ++i) {
    EXPECT_THAT(optimized.gradients[i], Pointwise(FloatNear(2e-4), plain.gradients[i]));
  }
}

}  // namespace
}  // namespace paddle
