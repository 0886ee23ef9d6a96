#include <cmath>

#include "paddle/ops/attention/Attention.h"
#include "paddle/ops/attention/Positions.h"
#include "paddle/ops/attention/Rotary.h"
#include "paddle/ops/dense/Dropout.h"
#include "paddle/ops/dense/RowNorms.h"
#include "paddle/ops/tests/OpTest.h"

namespace paddle {
namespace {

struct AttentionOps : OpTest {
  /// The composed form, and its gradients for dy = 1 + y, in double and with whole rows of scores.
  static std::array<std::vector<double>, 4> composed(const std::array<HostTensor, 3>& inputs,
                                                     const AttentionSettings& settings) {
    const HostTensor& q = inputs[0];
    const HostTensor& k = inputs[1];
    const HostTensor& v = inputs[2];
    const int64_t d = q.type.width / settings.heads;
    const double scale = 1 / std::sqrt(d);
    std::vector<double> y(q.values.size());
    std::vector<double> dq(q.values.size());
    std::vector<double> dk(k.values.size());
    std::vector<double> dv(v.values.size());
    for (int64_t i = 0; i < q.sequences.count() * settings.heads; ++i) {
      const int64_t head = i % settings.heads;
      const Range queries = q.rowsOf(i / settings.heads);
      const Range keys = k.rowsOf(i / settings.heads);
      for (int64_t row = queries.begin; row < queries.end; ++row) {
        const int64_t own = row * q.type.width + head * d;
        const auto other = [&](int64_t j) {
          return (keys.begin + j) * k.type.width + head * k.type.width / q.type.width * d;
        };
        std::vector<double> p(settings.isCausal ? std::min(keys.size(), row - queries.begin + 1)
                                                : keys.size());
        for (int64_t j = 0; j < std::ssize(p); ++j)
          p[j] = std::exp(scale * std::inner_product(&q.values[own], &q.values[own] + d,
                                                     &k.values[other(j)], 0.0));
        const double total = std::accumulate(p.begin(), p.end(), 0.0);
        for (int64_t n = 0; n < std::ssize(p) * d; ++n)
          y[own + n % d] += p[n / d] / total * v.values[other(n / d) + n % d];
        for (int64_t j = 0; j < std::ssize(p); ++j) {
          double dScore = 0;
          for (int64_t c = 0; c < d; ++c)
            dScore +=
                scale * p[j] / total * (1 + y[own + c]) * (v.values[other(j) + c] - y[own + c]);
          for (int64_t c = 0; c < d; ++c) {
            dq[own + c] += dScore * k.values[other(j) + c];
            dk[other(j) + c] += dScore * q.values[own + c];
            dv[other(j) + c] += p[j] / total * (1 + y[own + c]);
          }
        }
      }
    }
    return {y, dq, dk, dv};
  }

  void expectComposedForm(std::vector<int32_t> queries, std::vector<int32_t> keys, int64_t width,
                          int64_t keyHeads, const AttentionSettings& settings) {
    const Value q = sequences({.starts = std::move(queries)}, settings.heads * width);
    const Value k = sequences({.starts = keys}, keyHeads * width);
    const Value v = sequences({.starts = std::move(keys)}, keyHeads * width);
    const auto expected = composed(
        {run(q, false, false).value, run(k, false, false).value, run(v, false, false).value},
        settings);
    const Value y = attention(q, k, v, settings);
    objective(rowSum(map(fn::Square{}, map(fn::Linear{1, 1}, y))), 0.5);
    const RunResult found = run(y);
    EXPECT_THAT(found.value.values, Pointwise(testing::DoubleNear(1e-5), expected[0]));
    for (int i = 0; i < 3; ++i)
      EXPECT_THAT(found.gradients[i], Pointwise(testing::DoubleNear(1e-4), expected[i + 1]));
  }
};

TEST_F(AttentionOps, CrossAttentionWithGroupedKeysAndEmptySequences) {
  expectComposedForm({0, 3, 3, 5, 9}, {0, 2, 6, 6, 13}, 5, 2, {.heads = 4});
}

TEST_F(AttentionOps, CausalAttentionCrossesItsBlocksOfQueriesAndKeys) {
  expectComposedForm({0, 261, 311}, {0, 259, 329}, 3, 1, {.heads = 1, .isCausal = true});
}

TEST_F(AttentionOps, AWideHead) { expectComposedForm({0, 3}, {0, 34}, 133, 1, {.heads = 1}); }

TEST_F(AttentionOps, AttentionWithDropout) {
  const Value q = sequences({.starts = {0, 2, 3}}, 4);
  const SequenceOffsets keys{.starts = {0, 3, 5}};
  checkGradients(
      attention(q, sequences(keys, 2), sequences(keys, 2), {.heads = 2, .dropRate = 0.3}));
}

TEST_F(AttentionOps, OneValueMayBeAllThreeInputs) {
  const Value x = sequences({.starts = {0, 3, 4}}, 4);
  checkGradients(attention(x, x, x, {.heads = 2, .isCausal = true}));
}

TEST_F(AttentionOps, DropoutOfTheWeightsKeepsTheirMean) {
  const SequenceOffsets steps{.starts = {0, 60}};
  const Value zeros = data({.type = {TensorKind::kDense, 2, SequenceLevel::kSequence},
                            .values = std::vector<float>(120),
                            .sequences = steps});
  const std::vector<float> y = valuesOf(
      attention(zeros, zeros, map(fn::Linear{0, 1}, zeros), {.heads = 2, .dropRate = 0.25}));
  EXPECT_NEAR(std::accumulate(y.begin(), y.end(), 0.0) / 120, 1, 0.03);
  EXPECT_GT(std::ranges::max(y) - std::ranges::min(y), 0.1);
}

TEST_F(AttentionOps, Rotary) {
  checkGradients(rotary(sequences({.starts = {0, 3, 3, 5}}, 8), {1, 0.3}));
}

TEST_F(AttentionOps, RotaryTurnsEachPairByItsPosition) {
  const Value x = data({.type = {TensorKind::kDense, 4, SequenceLevel::kSequence},
                        .values = {5, 6, 7, 8, 1, 0, 0, 1},
                        .sequences = {.starts = {0, 2}}});
  EXPECT_THAT(valuesOf(rotary(x, {1, 2})),
              Pointwise(FloatNear(1e-6), {5.F, 6.F, 7.F, 8.F, std::cos(1.F), -std::sin(2.F),
                                          std::sin(1.F), std::cos(2.F)}));
}

TEST_F(AttentionOps, PositionsStartAgainInEachSequenceAndHaveALimit) {
  const Value x = sequences({.starts = {0, 3, 3, 5}}, 1);
  EXPECT_THAT(run(positions(x, 2, 5), false, false).value.ids, ElementsAre(2, 3, 4, 2, 3));
  EXPECT_THROW(run(positions(x, 2, 4), false, false), Error);
}

TEST_F(AttentionOps, LayerNorm) {
  checkGradients(layerNorm(input(3, 11), parameter(1, 11), parameter(1, 11), 1e-3));
}

TEST_F(AttentionOps, RmsNorm) { checkGradients(rmsNorm(input(3, 11), parameter(1, 11), 1e-3)); }

TEST_F(AttentionOps, LayerNormIsAccurateFarFromZero) {
  const Value x = data({.type = {TensorKind::kDense, 2}, .values = {9999, 10001}});
  EXPECT_THAT(valuesOf(layerNorm(x, parameter(1, 2, {2, 3}), std::nullopt, 1e-9)),
              ElementsAre(-2, 3));
}

TEST_F(AttentionOps, GeluAndSilu) {
  const Value x = input(2, 9, -4, 4);
  checkGradients(sum({map(fn::Gelu{}, x), map(fn::GeluTanh{}, input(2, 9, -4, 4)),
                      map(fn::Silu{}, input(2, 9, -4, 4))}));
}

TEST_F(AttentionOps, GeluFollowsTheNormalDistribution) {
  std::vector<float> xs = dice.floats(200, -7, 7);
  xs.insert(xs.end(), {0, -1e30, 1e30});
  const std::vector<float> ys =
      valuesOf(map(fn::Gelu{}, data({.type = {TensorKind::kDense, 1}, .values = xs})));
  for (size_t i = 0; i < xs.size(); ++i)
    EXPECT_NEAR(ys[i], xs[i] * std::erfc(-xs[i] / std::sqrt(2.0)) / 2, 3e-7 * std::abs(xs[i]));
}

TEST_F(AttentionOps, InvertedDropout) { checkGradients(dropout(input(3, 5), 0.5, 2)); }

}  // namespace
}  // namespace paddle
