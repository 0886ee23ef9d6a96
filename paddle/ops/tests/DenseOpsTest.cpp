#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/ops/dense/Dropout.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/Rescaling.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/Softmax.h"
#include "paddle/ops/dense/SparseOps.h"
#include "paddle/ops/loss/CrossEntropy.h"
#include "paddle/ops/tests/OpTest.h"

namespace paddle {
namespace {

using DenseOps = OpTest;

TEST_F(DenseOps, MatmulWithBias) {
  checkGradients(addBias(matmul(input(3, 4), parameter(4, 5)), parameter(1, 5)));
}

TEST_F(DenseOps, SparseMatmul) {
  const Value x = data({.type = {TensorKind::kSparseFloat, 5},
                        .values = {0.5, -1, 2, 1},
                        .ids = {3, 0, 3, 1},
                        .rowOffsets = {0, 3, 3, 4}});
  checkGradients(matmul(x, parameter(5, 3)));
}

TEST_F(DenseOps, AnEmbeddingTableThatIsAlsoADenseWeight) {
  const Value embedding = parameter(4, 3);
  checkGradients(matmul(ids({2, -1, 2}, 4), embedding) + matmul(input(3, 4), embedding));
}

TEST_F(DenseOps, SumsAndDifferencesOfOneValue) {
  const Value x = input(2, 3);
  checkGradients(sum({x, x, input(2, 3) - x}));
}

TEST_F(DenseOps, Concat) {
  const Value x = input(2, 3);
  checkGradients(concat({x, input(2, 1), x}));
}

TEST_F(DenseOps, MultiplyByAMatrixAColumnARowAndANumber) {
  checkGradients(input(3, 4) * input(3, 4) * input(3, 1) * parameter(1, 4) * parameter(1, 1));
}

TEST_F(DenseOps, ToDense) {
  const Value x =
      data({.type = {TensorKind::kSparseBinary, 3}, .ids = {2, 0, 2}, .rowOffsets = {0, 0, 3}});
  EXPECT_THAT(run(toDense(x, 3)).value.values, ElementsAre(0, 0, 0, 1, 0, 2));
  EXPECT_THAT(run(toDense(x, 3, true)).value.values, ElementsAre(0, 0, 0, 1, 0, 1));
}

TEST_F(DenseOps, RowSum) { checkGradients(rowSum(input(3, 4))); }

TEST_F(DenseOps, Dropout) { checkGradients(dropout(sequences({.starts = {0, 2, 2, 5}}, 4), 0.5)); }

TEST_F(DenseOps, Softmax) { checkGradients(softmax(input(3, 5))); }

TEST_F(DenseOps, SequenceSoftmax) {
  const Value y = sequenceSoftmax(
      sequences({{0, 3, 6}, {0, 1, 3, 3, 6}, {0, 2, 4}}, 1, SequenceLevel::kNested));
  const std::vector<float> p = run(y).value.values;
  EXPECT_THAT((std::vector{p[0], p[1] + p[2], p[3] + p[4] + p[5]}),
              testing::Each(FloatNear(1, 1e-6)));
  checkGradients(y);
}

TEST_F(DenseOps, CrossEntropy) {
  checkGradients(crossEntropy(input(3, 4, 0.5, 1), ids({0, 3, 1}, 4)));
}

TEST_F(DenseOps, CrossEntropyOfASoftmaxThatHasAnotherReader) {
  const Value p = softmax(input(3, 4));
  checkGradients(concat({crossEntropy(p, ids({0, 3, 1}, 4)), p}));
}

TEST_F(DenseOps, AnObjectiveIgnoresItsReadersAndScalesOnlyItsGradient) {
  const Value cost = objective(input(2, 1, 1, 1), 0.25);
  objective(map(fn::Square{}, cost), 1);
  const RunResult outcome = run(cost);
  EXPECT_THAT(outcome.value.values, ElementsAre(1, 1));
  EXPECT_THAT(outcome.gradients[0], ElementsAre(0.25, 0.25));
}

TEST_F(DenseOps, ClippingActsOnTheSumOfAllReaders) {
  const Value y = clipGradient(input(1, 1), 2, false);
  objective(y, 5);
  objective(y, -4);
  EXPECT_THAT(run(y).gradients[0], ElementsAre(1));
  objective(y, -7);
  EXPECT_THAT(run(y).gradients[0], ElementsAre(-2));
}

TEST_F(DenseOps, StopGradientPassesNothing) {
  const Value open = input(1, 1);
  const Value cost = objective(open + stopGradient(input(1, 1)), 1);
  EXPECT_THAT(run(cost).gradients, ElementsAre(ElementsAre(1), ElementsAre(0)));
}

TEST_F(DenseOps, UnequalRowCountsAreRefusedWithTheLayersName) {
  graph.location = {"layer", "total", "config.py:7"};
  const Value y = input(2, 3) + input(4, 3);
  EXPECT_THAT(refusalOf([&] { run(y); }), AllOf(HasSubstr("'total' (config.py:7)"),
                                                HasSubstr("has 2"), HasSubstr("another 4")));
}

class EveryOp;
struct OpCase {
  const char* name;
  Value (*build)(EveryOp&);
};

class EveryOp : public OpTest, public testing::WithParamInterface<OpCase> {
 public:
  using OpTest::ids;
  using OpTest::input;
  using OpTest::parameter;

  /// Three rows of width 5: one with a repeated column, an empty one and a short one.
  Value sparse() {
    return data({.type = {TensorKind::kSparseFloat, 5},
                 .values = {0.5, -1, 2, 1},
                 .ids = {3, 0, 3, 1},
                 .rowOffsets = {0, 3, 3, 4}});
  }
  /// Three rows that each name two of five columns.
  Value selection() {
    return data({.type = {TensorKind::kSparseBinary, 5},
                 .ids = {4, 0, 2, 2, 0, 1},
                 .rowOffsets = {0, 2, 4, 6}});
  }
};

const OpCase kOpCases[] = {
    {"TransposedMatmul",
     [](EveryOp& t) { return matmulTransposed(t.input(3, 4), t.parameter(2, 4), 2); }},
    {"TransposedMatmulOfAnotherShape",
     [](EveryOp& t) { return matmulTransposed(t.input(3, 4), t.parameter(2, 12), 6); }},
    {"SparseTransposedMatmul",
     [](EveryOp& t) { return matmulTransposed(t.sparse(), t.parameter(2, 5), 2); }},
    {"ComputedWeight", [](EveryOp& t) { return matmul(t.input(3, 4), rowSum(t.parameter(4, 2))); }},
    {"ComputedBias", [](EveryOp& t) { return addBias(t.input(3, 4), tile(t.parameter(1, 1), 4)); }},
    {"ScaleRows", [](EveryOp& t) { return scaleRows(t.input(3, 1), t.input(3, 4)); }},
    {"ScaleColumns", [](EveryOp& t) { return scaleColumns(t.input(3, 4), t.input(1, 4)); }},
    {"PowRows", [](EveryOp& t) { return powRows(t.input(3, 1), t.input(3, 4, 0.5, 1.5)); }},
    {"OverlappingSlices",
     [](EveryOp& t) {
       const Value x = t.input(2, 5);
       return sliceColumns(x, {0, 3}) * sliceColumns(x, {1, 4});
     }},
    {"OuterProduct", [](EveryOp& t) { return outerProduct(t.input(2, 3), t.input(2, 4)); }},
    {"BatchedMatVec", [](EveryOp& t) { return batchedMatVec(t.input(2, 9), t.input(2, 18)); }},
    {"BatchedVecMat", [](EveryOp& t) { return batchedVecMat(t.input(2, 3), t.input(2, 12)); }},
    {"Repeats", [](EveryOp& t) { return repeatInterleave(tile(t.input(2, 2), 3), 2); }},
    {"CircularConvolution",
     [](EveryOp& t) { return circularConvolution(t.input(2, 5), t.input(2, 3)); }},
    {"CircularConvolutionThatWrapsTwice",
     [](EveryOp& t) { return circularConvolution(t.input(2, 2), t.input(2, 7)); }},
    {"Reshape", [](EveryOp& t) { return reshape(t.input(2, 6), 4); }},
    {"Transpose", [](EveryOp& t) { return checkWidth(transpose(t.input(2, 3), 3), 2, "x"); }},
    {"BroadcastOfOneRow", [](EveryOp& t) { return broadcastRows(t.input(1, 2), t.input(3, 1)); }},
    {"BroadcastOfManyRows", [](EveryOp& t) { return broadcastRows(t.input(3, 2), t.input(3, 1)); }},
    {"MaskRowsById",
     [](EveryOp& t) {
       return maskRowsById(t.ids({1, 0, 1}, 2), 1, t.input(3, 2));
     }},
    {"SparseRowSum",
     [](EveryOp& t) {
       const Value x = t.sparse();
       return sparseRowSum(matmul(entriesAsRows(x), t.parameter(5, 1)), x);
     }},
    {"SampledMatmul",
     [](EveryOp& t) { return sampledMatmul(t.input(3, 4), t.parameter(5, 4), t.sparse()); }},
    {"SparseSampledMatmul",
     [](EveryOp& t) { return sampledMatmul(t.sparse(), t.parameter(5, 5), t.selection()); }},
    {"EntriesAsDense", [](EveryOp& t) { return entriesAsDense(t.input(6, 1), t.selection()); }},
};
INSTANTIATE_TEST_SUITE_P(DenseOps, EveryOp, testing::ValuesIn(kOpCases),
                         [](const auto& test) { return test.param.name; });

TEST_P(EveryOp, HasTheRightGradient) { checkGradients(GetParam().build(*this)); }

TEST_F(DenseOps, APowerOfZeroHasAFiniteGradient) {
  const Value y = objective(powRows(input(1, 1, 2, 2), input(1, 1, 0, 0)), 1);
  EXPECT_THAT(run(y).gradients, testing::Each(ElementsAre(0)));
}

TEST_F(DenseOps, ArgmaxTakesTheFirstMaximum) {
  const Value x = data({.type = {TensorKind::kDense, 3}, .values = {1, 2, 2, -3, -3, -4}});
  EXPECT_THAT(run(argmax(x)).value.ids, ElementsAre(1, 0));
}

TEST_F(DenseOps, MultinomialFollowsItsProbabilitiesAndTheLastTakesTheRest) {
  HostTensor rows{.type = {TensorKind::kDense, 4}};
  for (int i = 0; i < 4000; ++i) rows.values.insert(rows.values.end(), {0.2, 0, 0.5, 0});
  std::vector<float> frequencies(4);
  for (const int32_t id : run(multinomial(data(rows))).value.ids) frequencies.at(id) += 1.F / 4000;
  EXPECT_THAT(frequencies, Pointwise(FloatNear(0.03), {0.2, 0.0, 0.5, 0.3}));
  EXPECT_EQ(frequencies[1], 0);
}

TEST_F(DenseOps, ADeclaredWidthSurvivesOpsThatWorkRowByRow) {
  const Value y = softmax(map(fn::Tanh{}, transpose(input(2, 3), 3)));
  EXPECT_EQ(y.width(), kVariableWidth);
  EXPECT_EQ(declaredWidth(y), 3);
  EXPECT_EQ(run(y).value.type.width, 2);
}

class EveryFunction : public OpTest, public testing::WithParamInterface<Function> {};
INSTANTIATE_TEST_SUITE_P(DenseOps, EveryFunction,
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

Value unitVectors(Value x) {
  return x * map(fn::Reciprocal{}, map(fn::Sqrt{}, rowSum(map(fn::Square{}, x))));
}

TEST_F(DenseOps, RescalingKeepsTheGradientOfHugeAndTinyVectors) {
  const Value sizes = data({.type = {TensorKind::kDense, 1}, .values = {1e30, 1, 1e-30}});
  checkGradients(unitVectors(rescale(input(3, 4, 0.5, 1) * sizes)));
}

TEST_F(DenseOps, RescalingChangesNoBitOfOrdinaryVectorsThatOthersReadToo) {
  const Value x = map(fn::Tanh{}, input(9, 20));
  const Graph start = graph;
  const auto outcomeOf = [&](bool rescales) {
    graph = start;
    const Value unit = unitVectors(rescales ? rescale(x) : x);
    return run(objective(rowSum(map(fn::Tanh{}, unit) * map(fn::Exp{}, x)), 1));
  };
  const RunResult plain = outcomeOf(false);
  const RunResult guarded = outcomeOf(true);
  EXPECT_EQ(guarded.value.values, plain.value.values);
  EXPECT_EQ(guarded.gradients, plain.gradients);
}

}  // namespace
}  // namespace paddle
