#include "paddle/ops/loss/SampledLosses.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "paddle/base/ParallelFor.h"
#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/SparseOps.h"
#include "paddle/kernels/SparseRowGrad.h"
#include "paddle/tensor/HostMemory.h"

namespace paddle {
namespace {

/// The weight rows that each row of the batch is scored against, in CSR form, each with its binary
/// target.
struct Candidates {
  std::vector<int32_t> starts{0};
  std::vector<int32_t> batchRows;
  std::vector<int32_t> weightRows;
  std::vector<bool> targets;

  int64_t size() const { return std::ssize(weightRows); }
  void add(int64_t weightRow, bool target) {
    batchRows.push_back(static_cast<int32_t>(starts.size()) - 1);
    weightRows.push_back(static_cast<int32_t>(weightRow));
    targets.push_back(target);
  }
  void endRow() { starts.push_back(static_cast<int32_t>(size())); }

  CsrView onDevice(OpContext& context) const {
    return {.rows = std::ssize(starts) - 1,
            .nnz = size(),
            .rowOffsets = context.onDevice(starts),
            .columnIndices = context.onDevice(weightRows)};
  }
};

struct Loss {
  double value = 0;
  double derivative = 0;  // With respect to the score.
};

/// Candidates and losses are computed on the host, and scores on the device. The inputs are the
/// features, their weights, the labels, and an optional bias.
class SampledLossOp : public Op {
 public:
  enum Output { kLoss, kScoreGradients };

  SampledLossOp(const ClassScorer& scorer, float lowestScore, float highestScore)
      : features_(static_cast<int>(scorer.features.size())),
        hasBias_(scorer.bias.has_value()),
        lowestScore_(lowestScore),
        highestScore_(highestScore) {}

  void forward(OpContext& context) const override {
    const Matrix output = context.newOutput(kLoss);
    const Candidates candidates = selectCandidates(context);
    const std::vector<float> scores = score(candidates, context);
    std::vector<float> losses(output.rows);
    std::vector<float> dScores(candidates.size());
    constexpr double kCyclesPerCandidate = 100;
    parallelFor(
        output.rows, kCyclesPerCandidate * candidates.size() / (output.rows + 1), [&](Range rows) {
          for (int64_t row = rows.begin; row < rows.end; ++row) {
            double total = constantLoss(candidates.starts[row + 1] - candidates.starts[row]);
            for (int32_t i = candidates.starts[row]; i < candidates.starts[row + 1]; ++i) {
              const Loss loss = lossOf(std::clamp(scores[i], lowestScore_, highestScore_),
                                       candidates.weightRows[i], candidates.targets[i]);
              total += loss.value;
              dScores[i] = static_cast<float>(loss.derivative);
            }
            losses[row] = static_cast<float>(total);
          }
        });
    context.writeFromHost(losses, storeIn(output));
    context.writeFromHost(
        dScores, storeIn(context.newOutput(kScoreGradients, candidates.size(), 1, nullptr)));
  }

  void backward(OpContext& context) const override {
    const Candidates candidates = selectCandidates(context);
    const ConstMatrix dLoss = context.outputGradient(kLoss);
    CsrView dScores = candidates.onDevice(context);
    dScores.values = context.output(kScoreGradients).data;
    for (int k = 0; k < features_; ++k) {
      const ConstMatrix x = context.matrix(k);
      const Matrix rows = context.scratch(x.rows, x.cols);
      if (context.needsGradient(k)) {
        context.run(kernel::CsrMatmul{dScores, context.matrix(weight(k)), storeIn(rows)});
        context.run(kernel::Multiply{rows, dLoss, context.inputGradient(k)});
      }
      if (context.needsGradient(weight(k))) {
        context.run(kernel::Multiply{x, dLoss, storeIn(rows)});
        context.parameterGradient(weight(k)).addRows(dScores, rows);
      }
    }
    if (!hasBias_ || !context.needsGradient(bias())) return;
    if (context.matrix(bias()).cols == 1)
      return context.parameterGradient(bias()).addRows(dScores, dLoss);
    const OutputView dBias = context.inputGradient(bias());
    if (!dBias.accumulates) context.run(kernel::Fill{0, dBias});
    const SparseRowGrad rowGrad{.count = candidates.size(),
                                .rows = dScores.columnIndices,
                                .sources = context.onDevice(candidates.batchRows),
                                .scales = dScores.values,
                                .vectors = dLoss};
    context.run(
        kernel::ScatterAddRows{{&rowGrad, 1}, {0, dBias.size()}, {dBias.data, dBias.size(), 1}});
  }

  bool isDifferentiable(int input) const override { return input != labels(); }

  bool hasInexactGradient(OpContext& context) const override {
    return std::ranges::any_of(score(selectCandidates(context), context),
                               [&](float z) { return z < lowestScore_ || z > highestScore_; });
  }

 protected:
  /// Must return the same candidates in the backward pass as in the forward pass.
  virtual Candidates selectCandidates(OpContext& context) const = 0;
  virtual Loss lossOf(double score, int32_t weightRow, bool target) const = 0;
  virtual double constantLoss(int32_t /*candidateCount*/) const { return 0; }

  int labels() const { return 2 * features_; }

 private:
  int weight(int feature) const { return features_ + feature; }
  int bias() const { return labels() + 1; }

  std::vector<float> score(const Candidates& candidates, OpContext& context) const {
    const CsrView pattern = candidates.onDevice(context);
    float* part = context.scratch(candidates.size(), 1).data;
    std::vector<float> scores(candidates.size());
    const auto addScores = [&](const ConstMatrix& x, const ConstMatrix& rows) {
      context.run(kernel::Sddmm{pattern, x, rows, part});
      std::ranges::transform(toHost(context.device(), part, candidates.size()), scores,
                             scores.begin(), std::plus{});
    };
    for (int k = 0; k < features_; ++k) addScores(context.matrix(k), context.matrix(weight(k)));
    if (hasBias_) {
      const Matrix ones = context.scratch(pattern.rows, 1);
      context.run(kernel::Fill{1, storeIn(ones)});
      addScores(ones, {context.input(bias()).values, context.matrix(bias()).size(), 1});
    }
    return scores;
  }

  int features_;
  bool hasBias_;
  float lowestScore_;  // Scores are clamped, with a straight-through gradient.
  float highestScore_;
};

double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

class HierarchicalSoftmaxOp : public SampledLossOp {
 public:
  HierarchicalSoftmaxOp(const ClassScorer& scorer, int32_t classes)
      : SampledLossOp(scorer, fn::SoftRelu::kLow, fn::SoftRelu::kHigh), classes_(classes) {}

 private:
  /// Counted from 1, node n has the children 2n and 2n + 1.
  Candidates selectCandidates(OpContext& context) const override {
    Candidates candidates;
    for (const int64_t label : context.inputOnHost(labels()).ids) {
      for (int64_t n = label + classes_; n > 1; n /= 2) candidates.add(n / 2 - 1, n % 2 == 1);
      candidates.endRow();
    }
    return candidates;
  }

  Loss lossOf(double score, int32_t /*weightRow*/, bool target) const override {
    return {std::log1p(std::exp(target ? -score : score)), sigmoid(score) - (target ? 1 : 0)};
  }

  /// v1 pads a short path with scores of 0, and the cost that it logs includes their loss.
  double constantLoss(int32_t candidateCount) const override {
    const auto longest = static_cast<int32_t>(std::bit_width(static_cast<uint32_t>(classes_ - 1)));
    return (longest - candidateCount) * std::numbers::ln2;
  }

  int32_t classes_;
};

class NceLossOp : public SampledLossOp {
 public:
  NceLossOp(const ClassScorer& scorer, NoiseDistribution noise, RandomKey key)
      : SampledLossOp(scorer, fn::Sigmoid::kLow, fn::Sigmoid::kHigh),
        noise_(std::move(noise)),
        key_(key) {
    std::partial_sum(noise_.distribution.begin(), noise_.distribution.end(),
                     std::back_inserter(cumulative_));
  }

 private:
  Candidates selectCandidates(OpContext& context) const override {
    // Two indices, and the score and its gradient on both host and device.
    constexpr double kBytesPerCandidate = 32;
    const HostTensor truth = context.inputOnHost(labels());
    requireRoomFor(static_cast<double>(truth.rows()) * (noise_.sampleCount + 1.0),
                   kBytesPerCandidate);
    const std::vector<RandomKey> keys =
        toHost(context.device(), context.rowKeys(context.input(0), key_), truth.rows());
    Candidates candidates;
    for (int64_t row = 0; row < truth.rows(); ++row) {
      const Range own = truth.type.isSparse()
                            ? Range{truth.rowOffsets[row], truth.rowOffsets[row + 1]}
                            : Range{row, row + 1};
      for (int64_t i = own.begin; i < own.end; ++i) candidates.add(truth.ids[i], true);
      for (int i = 0; i < noise_.sampleCount; ++i) candidates.add(draw(keys[row], i), false);
      candidates.endRow();
    }
    return candidates;
  }

  int64_t draw(RandomKey key, int counter) const {
    if (cumulative_.empty()) return static_cast<int64_t>(key.below(noise_.classes, counter));
    // Inverse CDF sampling. The quantile is in (0, 1], so a class of probability 0 is never drawn.
    const double quantile = static_cast<double>((key[counter].bits() >> 11) + 1) * 0x1p-53;
    return std::ranges::lower_bound(cumulative_, quantile * cumulative_.back()) -
           cumulative_.begin();
  }

  Loss lossOf(double score, int32_t weightRow, bool target) const override {
    const double o = sigmoid(score);
    const double b = noise_.sampleCount *
                     (cumulative_.empty() ? 1.0 / noise_.classes : noise_.distribution[weightRow]);
    return {std::log1p(target ? b / o : o / b), (target ? -b : o) * (1 - o) / (o + b)};
  }

  NoiseDistribution noise_;
  RandomKey key_;
  std::vector<double> cumulative_;
};

Value emitLoss(std::shared_ptr<const Op> op, const ClassScorer& scorer, Value labels) {
  std::vector<Value> inputs = scorer.features;
  inputs.insert(inputs.end(), scorer.weights.begin(), scorer.weights.end());
  inputs.push_back(labels);
  if (scorer.bias) inputs.push_back(*scorer.bias);
  return labels.graph->addNode(std::move(op), inputs,
                               {inputs[0].type().dense(1), {TensorKind::kDense, 1}})[0];
}

}  // namespace

Value hierarchicalSoftmaxLoss(const ClassScorer& scorer, Value labels, int32_t classes) {
  return emitLoss(std::make_shared<HierarchicalSoftmaxOp>(scorer, classes), scorer, labels);
}

Value nceLoss(const ClassScorer& scorer, Value labels, NoiseDistribution noise) {
  const RandomKey key = RandomKey()[labels.graph->location.name];
  return emitLoss(std::make_shared<NceLossOp>(scorer, std::move(noise), key), scorer, labels);
}

}  // namespace paddle
