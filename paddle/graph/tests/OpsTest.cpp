#include "paddle/graph/ops/Classification.h"
#include "paddle/graph/tests/OpTest.h"

namespace paddle {
namespace {

using Ops = OpTest;

TEST_F(Ops, DenseProductWithBias) {
  checkGradients(addBias(product(input(3, 4), parameter(4, 5)), parameter(1, 5)));
}

TEST_F(Ops, SparseProduct) {
  const Value x = data({.type = {Kind::kSparseFloat, 5},
                        .values = {0.5, -1, 2, 1},
                        .ids = {3, 0, 3, 1},
                        .rowStarts = {0, 3, 3, 4}});
  checkGradients(product(x, parameter(5, 3)));
}

TEST_F(Ops, ATableThatIsAlsoADenseWeight) {
  const Value table = parameter(4, 3);
  checkGradients(product(ids({2, -1, 2}, 4), table) + product(input(3, 4), table));
}

TEST_F(Ops, SumsAndDifferencesOfOneValue) {
  const Value x = input(2, 3);
  checkGradients(sum({x, x, input(2, 3) - x}));
}

TEST_F(Ops, Concat) {
  const Value x = input(2, 3);
  checkGradients(concat({x, input(2, 1), x}));
}

TEST_F(Ops, MultiplyByAMatrixAColumnARowAndANumber) {
  checkGradients(input(3, 4) * input(3, 4) * input(3, 1) * parameter(1, 4) * parameter(1, 1));
}

TEST_F(Ops, ToDense) {
  const Value x =
      data({.type = {Kind::kSparseBinary, 3}, .ids = {2, 0, 2}, .rowStarts = {0, 0, 3}});
  EXPECT_THAT(run(toDense(x, 3)).value.values, ElementsAre(0, 0, 0, 1, 0, 2));
  EXPECT_THAT(run(toDense(x, 3, true)).value.values, ElementsAre(0, 0, 0, 1, 0, 1));
}

TEST_F(Ops, SumEachRow) { checkGradients(sumEachRow(input(3, 4))); }

TEST_F(Ops, Dropout) { checkGradients(dropout(sequences({.starts = {0, 2, 2, 5}}, 4), 0.5)); }

TEST_F(Ops, Softmax) { checkGradients(softmax(input(3, 5))); }

TEST_F(Ops, SequenceSoftmax) {
  const Value y =
      sequenceSoftmax(sequences({{0, 3, 6}, {0, 1, 3, 3, 6}, {0, 2, 4}}, 1, Level::kNested));
  const std::vector<float> p = run(y).value.values;
  EXPECT_THAT((std::vector{p[0], p[1] + p[2], p[3] + p[4] + p[5]}),
              testing::Each(FloatNear(1, 1e-6)));
  checkGradients(y);
}

TEST_F(Ops, CrossEntropy) { checkGradients(crossEntropy(input(3, 4, 0.5, 1), ids({0, 3, 1}, 4))); }

TEST_F(Ops, CrossEntropyOfASoftmaxThatHasAnotherReader) {
  const Value p = softmax(input(3, 4));
  checkGradients(concat({crossEntropy(p, ids({0, 3, 1}, 4)), p}));
}

TEST_F(Ops, AnObjectiveIgnoresItsReadersAndScalesOnlyItsGradient) {
  const Value cost = objective(input(2, 1, 1, 1), 0.25);
  objective(map(fn::Square{}, cost), 1);
  const Outcome outcome = run(cost);
  EXPECT_THAT(outcome.value.values, ElementsAre(1, 1));
  EXPECT_THAT(outcome.gradients[0], ElementsAre(0.25, 0.25));
}

TEST_F(Ops, ClippingActsOnTheSumOfAllReaders) {
  const Value y = clipGradient(input(1, 1), 2, false);
  objective(y, 5);
  objective(y, -4);
  EXPECT_THAT(run(y).gradients[0], ElementsAre(1));
  objective(y, -7);
  EXPECT_THAT(run(y).gradients[0], ElementsAre(-2));
}

TEST_F(Ops, NothingPassesAStop) {
  const Value open = input(1, 1);
  const Value cost = objective(open + stopGradient(input(1, 1)), 1);
  EXPECT_THAT(run(cost).gradients, ElementsAre(ElementsAre(1), ElementsAre(0)));
}

TEST_F(Ops, UnequalRowCountsAreRefusedWithTheLayersName) {
  graph.origin = {"layer", "total", "config.py:7"};
  const Value y = input(2, 3) + input(4, 3);
  EXPECT_THAT(refusalOf([&] { run(y); }), AllOf(HasSubstr("'total' (config.py:7)"),
                                                HasSubstr("has 2"), HasSubstr("another 4")));
}

class EveryFunction : public OpTest, public testing::WithParamInterface<Function> {};
INSTANTIATE_TEST_SUITE_P(Ops, EveryFunction,
                         testing::Values(fn::Linear{2, 1}, fn::Sigmoid{}, fn::Tanh{},
                                         fn::ScaledTanh{}, fn::Relu{}, fn::BoundedRelu{},
                                         fn::SoftRelu{}, fn::Exp{}, fn::Sqrt{}, fn::Reciprocal{},
                                         fn::SoftSign{}, fn::Abs{}, fn::Square{}, fn::Log{},
                                         fn::Clamp{.low = -2, .high = 0.2}));

TEST_P(EveryFunction, HasTheRightGradient) {
  const Value positive = map(GetParam(), input(2, 5, 0.5, 1.5));
  const bool needsPositive =
      std::holds_alternative<fn::Sqrt>(GetParam()) || std::holds_alternative<fn::Log>(GetParam());
  checkGradients(needsPositive ? positive : positive + map(GetParam(), input(2, 5, -1.5, -0.5)));
}

}  // namespace
}  // namespace paddle
