#include "paddle/ops/dense/Rescaling.h"

#include "paddle/ops/tests/OpTest.h"

namespace paddle {
namespace {

using RescalingOps = OpTest;

Value unitVectors(Value x) {
  return x * map(fn::Reciprocal{}, map(fn::Sqrt{}, sumEachRow(map(fn::Square{}, x))));
}

TEST_F(RescalingOps, KeepTheGradientOfHugeAndTinyVectors) {
  const Value sizes = data({.type = {Kind::kDense, 1}, .values = {1e30, 1, 1e-30}});
  checkGradients(unitVectors(rescaled(input(3, 4, 0.5, 1) * sizes)));
}

TEST_F(RescalingOps, ChangeNoBitOfOrdinaryVectorsThatOthersReadToo) {
  const Value x = map(fn::Tanh{}, input(9, 20));
  const Graph start = graph;
  const auto outcomeOf = [&](bool rescales) {
    graph = start;
    const Value unit = unitVectors(rescales ? rescaled(x) : x);
    return run(objective(sumEachRow(map(fn::Tanh{}, unit) * map(fn::Exp{}, x)), 1));
  };
  const Outcome plain = outcomeOf(false);
  const Outcome guarded = outcomeOf(true);
  EXPECT_EQ(guarded.value.values, plain.value.values);
  EXPECT_EQ(guarded.gradients, plain.gradients);
}

}  // namespace
}  // namespace paddle
