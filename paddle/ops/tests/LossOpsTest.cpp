#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/Logging.h"
#include "paddle/ops/dense/Softmax.h"
#include "paddle/ops/loss/ElementwiseLosses.h"
#include "paddle/ops/loss/SampledLosses.h"
#include "paddle/ops/loss/SequenceLosses.h"
#include "paddle/ops/tests/OpTest.h"

namespace paddle {
namespace {

struct LossOps : OpTest {
  Value idSequences(std::vector<int32_t> values, std::vector<int32_t> starts) {
    return data({.type = {TensorKind::kId, 3, SequenceLevel::kSequence},
                 .ids = std::move(values),
                 .sequences = {.starts = std::move(starts)}});
  }
  Value oneSequence(std::vector<float> values, int64_t width) {
    const auto steps = static_cast<int32_t>(std::ssize(values) / width);
    return trained({.type = {TensorKind::kDense, width, SequenceLevel::kSequence},
                    .values = std::move(values),
                    .sequences = {.starts = {0, steps}}});
  }
  ClassScorer scorer(int64_t rows) {
    return {
        {input(3, 10), input(3, 2)}, {parameter(rows, 10), parameter(rows, 2)}, parameter(1, rows)};
  }
};

TEST_F(LossOps, Huber) { checkGradients(huberLoss(input(4, 3, -2, 2), 0.7), 1e-3); }

TEST_F(LossOps, LogisticLoss) { checkGradients(logisticLoss(input(4, 1), input(4, 1, 0, 1))); }

TEST_F(LossOps, AClampedLogisticLossKeepsItsGradient) {
  const Value z = trained({.type = {TensorKind::kDense, 1}, .values = {100, -100}});
  const RunResult outcome = run(objective(logisticLoss(z, toFloat(ids({0, 1}, 2))), 1));
  EXPECT_THAT(outcome.value.values, Pointwise(FloatNear(1e-4), {40, 40}));
  EXPECT_THAT(outcome.gradients[0], Pointwise(FloatNear(1e-6), {1, -1}));
}

TEST_F(LossOps, LogGradientPassesItOn) { checkGradients(logGradient(input(2, 3))); }

TEST_F(LossOps, HierarchicalSoftmax) {
  checkGradients(hierarchicalSoftmaxLoss(scorer(5), ids({0, 5, 2}, 6), 6));
}

TEST_F(LossOps, NceWithSeveralLabels) {
  const Value labels =
      data({.type = {TensorKind::kSparseBinary, 4}, .ids = {3, 0, 1}, .rowOffsets = {0, 2, 2, 3}});
  checkGradients(nceLoss(scorer(4), labels, {4, 2, {0.5, 0, 0.2, 0.3}}));
}

TEST_F(LossOps, NoiseFollowsItsDistribution) {
  const std::vector<double> q{0, 0.1, 0, 0.6, 0.3, 0};
  constexpr int kDraws = 20000;
  const std::vector<float> zeros(q.size());
  const ClassScorer even{{input(1, 1)}, {parameter(6, 1, zeros)}, parameter(1, 6, zeros)};
  const Value cost = nceLoss(even, ids({0}, 6), {6, kDraws, q});
  const std::vector<float> dBias = run(objective(cost, 1)).gradients.back();
  for (size_t c = 0; c < q.size(); ++c) {
    const double eachDraw = 0.25 / (0.5 + kDraws * q[c]);
    EXPECT_NEAR(dBias[c] / eachDraw / kDraws, q[c], q[c] * 0.05) << c;
  }
}

TEST_F(LossOps, Crf) {
  const std::vector<int32_t> starts{0, 1, 1, 5};
  checkGradients(crfLoss(sequences({.starts = starts}, 3), idSequences({2, 0, 1, 1, 2}, starts),
                         parameter(5, 3)));
}

TEST_F(LossOps, CrfPathsAreADistributionWhoseModeIsTheBestPath) {
  const Value x = oneSequence(dice.floats(9, -3, 3), 3);
  const Value weights = parameter(5, 3);
  std::map<float, std::vector<int32_t>> byCost;
  double total = 0;
  for (int32_t i = 0; i < 27; ++i) {
    const std::vector<int32_t> path{i % 3, i / 3 % 3, i / 9};
    const float cost = run(crfLoss(x, idSequences(path, {0, 3}), weights)).value.values[0];
    total += std::exp(-cost);
    byCost[cost] = path;
  }
  EXPECT_NEAR(total, 1, 1e-5);
  EXPECT_EQ(run(viterbiDecode(x, weights)).value.ids, byCost.begin()->second);
}

TEST_F(LossOps, CtcWithRepeatsAnEmptyLabelAndOneTooLong) {
  const Value p = softmax(sequences({.starts = {0, 5, 7, 9, 9}}, 3));
  checkGradients(ctcLoss(p, idSequences({0, 0, 2, 2, 2}, {0, 3, 3, 5, 5}), 1, false));
}

TEST_F(LossOps, CtcHasNoLimitOnLongSequences) {
  constexpr int kSteps = 2000;  // With one symbol there are T (T + 1) / 2 paths.
  const Value p = oneSequence(std::vector<float>(2 * kSteps, 0.5), 2);
  const RunResult outcome = run(objective(ctcLoss(p, idSequences({0}, {0, 1}), 1, true), 1));
  EXPECT_NEAR(outcome.value.values[0], kSteps * std::log(2) - std::log(kSteps * (kSteps + 1) / 2),
              1e-2);
  // Σ p ∘ dp is −1 in each step, before the division by T.
  EXPECT_NEAR(outcome.gradients[0][10] + outcome.gradients[0][11], -2.0 / kSteps, 1e-7);
}

TEST_F(LossOps, LambdaRankFollowsItsFormula) {
  const Value scores = oneSequence({1, 0}, 1);
  const RunResult outcome = run(objective(lambdaRank(scores, oneSequence({1, 2}, 1), 1, -1), 1));
  const auto lambda = static_cast<float>((4 - 2) * (1 / std::log(2) - 1 / std::log(3)) /
                                         (1 + std::exp(-1)) / (3 / std::log(2)));
  EXPECT_THAT(outcome.value.values, Pointwise(FloatNear(1e-6), {1.F / 3, 1.F / 3}));
  EXPECT_THAT(outcome.gradients[0], Pointwise(FloatNear(1e-6), {lambda, -lambda}));
}

}  // namespace
}  // namespace paddle
