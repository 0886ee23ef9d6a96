#include "paddle/ops/loss/SampledLosses.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Products.h"
#include "paddle/kernels/SparseRowGrad.h"
#include "paddle/tensor/HostMemory.h"

namespace paddle {
namespace {

/// The table rows that each row of the batch scores, each with the answer that it should give.
struct Picks {
  std::vector<int32_t> starts{0};
  std::vector<int32_t> batchRows;
  std::vector<int32_t> tableRows;
  std::vector<bool> answers;

  int64_t size() const { return std::ssize(tableRows); }
  void add(int64_t tableRow, bool answer) {
    batchRows.push_back(static_cast<int32_t>(starts.size()) - 1);
    tableRows.push_back(static_cast<int32_t>(tableRow));
    answers.push_back(answer);
  }
  void endRow() { starts.push_back(static_cast<int32_t>(size())); }

  CsrView onDevice(OpContext& context) const {
    return {.rows = std::ssize(starts) - 1,
            .entries = size(),
            .starts = context.onDevice(starts),
            .columns = context.onDevice(tableRows)};
  }
};

struct Loss {
  double value = 0;
  double slope = 0;  // With respect to the score.
};

/// The picks and their losses are worked out on the host, and the products on the device. Its
/// inputs are the features, their tables, the labels and then the bias, if there is one.
class PickedCostOp : public Op {
 public:
  enum Output { kCost, kSlopes };

  PickedCostOp(const TableScorer& scorer, float lowestScore, float highestScore)
      : features_(static_cast<int>(scorer.features.size())),
        hasBias_(scorer.bias.has_value()),
        lowestScore_(lowestScore),
        highestScore_(highestScore) {}

  void forward(OpContext& context) const override {
    const Matrix cost = context.newOutput(kCost);
    const Picks picks = pick(context);
    const std::vector<float> scores = score(picks, context);
    std::vector<float> costs(cost.rows);
    std::vector<float> slopes(picks.size());
    for (int64_t row = 0; row < cost.rows; ++row) {
      double total = constantCost(picks.starts[row + 1] - picks.starts[row]);
      for (int32_t i = picks.starts[row]; i < picks.starts[row + 1]; ++i) {
        const Loss loss = lossOf(std::clamp(scores[i], lowestScore_, highestScore_),
                                 picks.tableRows[i], picks.answers[i]);
        total += loss.value;
        slopes[i] = static_cast<float>(loss.slope);
      }
      costs[row] = static_cast<float>(total);
    }
    context.writeFromHost(costs, storeIn(cost));
    context.writeFromHost(slopes, storeIn(context.newOutput(kSlopes, picks.size(), 1, nullptr)));
  }

  void backward(OpContext& context) const override {
    const Picks picks = pick(context);
    const ConstMatrix dCost = context.outputGradient(kCost);
    CsrView slopes = picks.onDevice(context);
    slopes.values = context.output(kSlopes).data;
    for (int k = 0; k < features_; ++k) {
      const ConstMatrix x = context.matrix(k);
      const Matrix rows = context.scratch(x.rows, x.cols);
      if (context.wantsGradient(k)) {
        context.run(kernel::SparseMatMul{slopes, context.matrix(table(k)), storeIn(rows)});
        context.run(kernel::Multiply{rows, dCost, context.inputGradient(k)});
      }
      if (context.wantsGradient(table(k))) {
        context.run(kernel::Multiply{x, dCost, storeIn(rows)});
        context.parameterGradient(table(k)).addRows(slopes, rows);
      }
    }
    if (!hasBias_ || !context.wantsGradient(bias())) return;
    if (context.matrix(bias()).cols == 1)
      return context.parameterGradient(bias()).addRows(slopes, dCost);
    const OutputView dBias = context.inputGradient(bias());
    if (!dBias.adds) context.run(kernel::Fill{0, dBias});
    const SparseRowGrad terms{.count = picks.size(),
                              .rows = slopes.columns,
                              .sources = context.onDevice(picks.batchRows),
                              .scales = slopes.values,
                              .vectors = dCost};
    context.run(
        kernel::ScatterAddRows{{&terms, 1}, {0, dBias.size()}, {dBias.data, dBias.size(), 1}});
  }

  bool passesGradientTo(int input) const override { return input != labels(); }

  bool hasInexactGradient(OpContext& context) const override {
    return std::ranges::any_of(score(pick(context), context),
                               [&](float z) { return z < lowestScore_ || z > highestScore_; });
  }

 protected:
  /// It must give the same picks in the backward pass.
  virtual Picks pick(OpContext& context) const = 0;
  virtual Loss lossOf(double score, int32_t tableRow, bool answer) const = 0;
  virtual double constantCost(int32_t /*picksInRow*/) const { return 0; }

  int labels() const { return 2 * features_; }

 private:
  int table(int feature) const { return features_ + feature; }
  int bias() const { return labels() + 1; }

  std::vector<float> score(const Picks& picks, OpContext& context) const {
    const CsrView places = picks.onDevice(context);
    float* part = context.scratch(picks.size(), 1).data;
    std::vector<float> scores(picks.size());
    const auto addProduct = [&](const ConstMatrix& x, const ConstMatrix& rows) {
      context.run(kernel::MatMulAtEntries{places, x, rows, part});
      std::ranges::transform(toHost(context.device(), part, picks.size()), scores, scores.begin(),
                             std::plus{});
    };
    for (int k = 0; k < features_; ++k) addProduct(context.matrix(k), context.matrix(table(k)));
    if (hasBias_) {
      const Matrix ones = context.scratch(places.rows, 1);
      context.run(kernel::Fill{1, storeIn(ones)});
      addProduct(ones, {context.input(bias()).values, context.matrix(bias()).size(), 1});
    }
    return scores;
  }

  int features_;
  bool hasBias_;
  float lowestScore_;  // Scores are clamped, and the gradient takes no notice of that.
  float highestScore_;
};

double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

class HierarchicalSigmoidOp : public PickedCostOp {
 public:
  HierarchicalSigmoidOp(const TableScorer& scorer, int32_t classes)
      : PickedCostOp(scorer, fn::SoftRelu::kLow, fn::SoftRelu::kHigh), classes_(classes) {}

 private:
  /// Counted from 1, node n has the children 2n and 2n + 1.
  Picks pick(OpContext& context) const override {
    Picks picks;
    for (const int64_t label : context.inputOnHost(labels()).ids) {
      for (int64_t n = label + classes_; n > 1; n /= 2) picks.add(n / 2 - 1, n % 2 == 1);
      picks.endRow();
    }
    return picks;
  }

  Loss lossOf(double score, int32_t /*tableRow*/, bool answer) const override {
    return {std::log1p(std::exp(answer ? -score : score)), sigmoid(score) - (answer ? 1 : 0)};
  }

  /// v1 pads a short path with scores of 0, and its logs include their cost.
  double constantCost(int32_t picksInRow) const override {
    const auto longest = static_cast<int32_t>(std::bit_width(static_cast<uint32_t>(classes_ - 1)));
    return (longest - picksInRow) * std::numbers::ln2;
  }

  int32_t classes_;
};

class NoiseContrastiveOp : public PickedCostOp {
 public:
  NoiseContrastiveOp(const TableScorer& scorer, Noise noise, RandomKey key)
      : PickedCostOp(scorer, fn::Sigmoid::kLow, fn::Sigmoid::kHigh),
        noise_(std::move(noise)),
        key_(key) {
    std::partial_sum(noise_.distribution.begin(), noise_.distribution.end(),
                     std::back_inserter(cumulative_));
  }

 private:
  Picks pick(OpContext& context) const override {
    constexpr double kBytesPerPick =
        32;  // Its two rows, and its score and slope with their copies.
    const Column truth = context.inputOnHost(labels());
    requireRoomFor(static_cast<double>(truth.rows()) * (noise_.draws + 1.0), kBytesPerPick);
    const std::vector<RandomKey> keys =
        toHost(context.device(), context.rowKeys(context.input(0), key_), truth.rows());
    Picks picks;
    for (int64_t row = 0; row < truth.rows(); ++row) {
      const Range own = truth.type.isSparse()
                            ? Range{truth.rowStarts[row], truth.rowStarts[row + 1]}
                            : Range{row, row + 1};
      for (int64_t i = own.begin; i < own.end; ++i) picks.add(truth.ids[i], true);
      for (int i = 0; i < noise_.draws; ++i) picks.add(draw(keys[row], i), false);
      picks.endRow();
    }
    return picks;
  }

  int64_t draw(RandomKey key, int counter) const {
    if (cumulative_.empty()) return static_cast<int64_t>(key.below(noise_.classes, counter));
    // In (0, 1], so that a class without mass is never the first to reach it.
    const double share = static_cast<double>((key[counter].bits() >> 11) + 1) * 0x1p-53;
    return std::ranges::lower_bound(cumulative_, share * cumulative_.back()) - cumulative_.begin();
  }

  Loss lossOf(double score, int32_t tableRow, bool answer) const override {
    const double o = sigmoid(score);
    const double b =
        noise_.draws * (cumulative_.empty() ? 1.0 / noise_.classes : noise_.distribution[tableRow]);
    return {std::log1p(answer ? b / o : o / b), (answer ? -b : o) * (1 - o) / (o + b)};
  }

  Noise noise_;
  RandomKey key_;
  std::vector<double> cumulative_;
};

Value emitCost(std::shared_ptr<const Op> op, const TableScorer& scorer, Value labels) {
  std::vector<Value> inputs = scorer.features;
  inputs.insert(inputs.end(), scorer.tables.begin(), scorer.tables.end());
  inputs.push_back(labels);
  if (scorer.bias) inputs.push_back(*scorer.bias);
  return labels.graph->addNode(std::move(op), inputs,
                               {inputs[0].type().dense(1), {Kind::kDense, 1}})[0];
}

}  // namespace

Value hierarchicalSigmoid(const TableScorer& scorer, Value labels, int32_t classes) {
  return emitCost(std::make_shared<HierarchicalSigmoidOp>(scorer, classes), scorer, labels);
}

Value noiseContrastiveCost(const TableScorer& scorer, Value labels, Noise noise) {
  const RandomKey key = RandomKey()[labels.graph->location.name];
  return emitCost(std::make_shared<NoiseContrastiveOp>(scorer, std::move(noise), key), scorer,
                  labels);
}

}  // namespace paddle
