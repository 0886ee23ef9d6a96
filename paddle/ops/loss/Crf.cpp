#include <cmath>

#include "paddle/base/ParallelFor.h"
#include "paddle/graph/OpContext.h"
#include "paddle/ops/loss/SequenceLosses.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

enum CrfInput { kEmissions, kWeights, kLabels };

/// The indices of the start, end and transition weights within the parameter.
struct CrfWeightLayout {
  int64_t tags;

  static int64_t start(int64_t tag) { return tag; }
  int64_t end(int64_t tag) const { return tags + tag; }
  int64_t transition(int64_t from, int64_t to) const { return (2 + from) * tags + to; }
};

/// Appends exp(x − max x), and returns that maximum.
double appendFactors(std::span<const float> x, std::vector<double>& factors) {
  const double largest = std::ranges::max(x);
  for (const float value : x) factors.push_back(std::exp(value - largest));
  return largest;
}

/// The forward-backward algorithm. Each step's alphas are scaled to a sum of 1 (Rabiner, 1989),
/// which keeps logarithms out of the loops over pairs of tags.
class CrfForwardBackward : CrfWeightLayout {
 public:
  explicit CrfForwardBackward(HostTensor weights)
      : CrfWeightLayout{weights.type.width}, weights_(std::move(weights.values)) {
    const std::span<const float> all = weights_;
    endsShift_ = appendFactors(all.first(tags), factors_);
    endsShift_ += appendFactors(all.subspan(tags, tags), factors_);
    transitionShift_ = appendFactors(all.subspan(2 * tags), factors_);
  }

  double loss(std::span<const float> x, std::span<const int32_t> path) {
    if (path.empty()) return 0;
    double loss = runForward(x);
    forEachPathFeature(
        path, [&](int64_t i) { loss -= x[i]; }, [&](int64_t i) { loss -= weights_[i]; });
    return loss;
  }

  /// Adds `scale` times the gradient of the loss: each feature's expected count minus its count in
  /// the path.
  void addGradient(std::span<const float> x, std::span<const int32_t> path, double scale,
                   std::span<float> dx, std::span<double> dWeights) {
    if (path.empty()) return;
    runForward(x);
    const int64_t last = std::ssize(path) - 1;
    std::vector<double> beta(tags);
    std::vector<double> ahead(tags);
    for (int64_t j = 0; j < tags; ++j) beta[j] = scale * factors_[end(j)] / sums_.back();
    for (int64_t t = last; t >= 0; --t) {
      for (int64_t j = 0; j < tags; ++j) {
        const double expected = alpha_[t * tags + j] * beta[j];
        dx[t * tags + j] += static_cast<float>(expected);
        if (t == last) dWeights[end(j)] += expected;
        if (t == 0) dWeights[start(j)] += expected;
        ahead[j] = beta[j] * emissions_[t * tags + j] / sums_[t];
      }
      for (int64_t i = 0; i < tags && t > 0; ++i) {
        const double before = alpha_[(t - 1) * tags + i];
        double sum = 0;
        for (int64_t j = 0; j < tags; ++j) {
          const double onward = factors_[transition(i, j)] * ahead[j];
          dWeights[transition(i, j)] += before * onward;
          sum += onward;
        }
        beta[i] = sum;
      }
    }
    forEachPathFeature(
        path, [&](int64_t i) { dx[i] -= static_cast<float>(scale); },
        [&](int64_t i) { dWeights[i] -= scale; });
  }

 private:
  /// Visits the indices of the emissions and of the weights that add up to the path's score.
  void forEachPathFeature(std::span<const int32_t> path, const auto& inX,
                          const auto& inWeights) const {
    for (int64_t t = 0; t < std::ssize(path); ++t) {
      inX(t * tags + path[t]);
      inWeights(t == 0 ? start(path[t]) : transition(path[t - 1], path[t]));
    }
    inWeights(end(path.back()));
  }

  /// Computes the alphas, and returns the log partition function ln Σ exp(score) over all paths.
  double runForward(std::span<const float> x) {
    const int64_t steps = std::ssize(x) / tags;
    emissions_.clear();
    sums_.assign(steps + 1, 0);
    alpha_.assign(x.size(), 0);
    double logSum = endsShift_ + static_cast<double>(steps - 1) * transitionShift_;
    for (int64_t t = 0; t < steps; ++t) {
      logSum += appendFactors(x.subspan(t * tags, tags), emissions_);
      double* alpha = &alpha_[t * tags];
      if (t == 0) std::copy_n(&factors_[start(0)], tags, alpha);
      for (int64_t i = 0; i < tags && t > 0; ++i) {
        const double before = alpha[i - tags];
        for (int64_t j = 0; j < tags; ++j) alpha[j] += before * factors_[transition(i, j)];
      }
      for (int64_t j = 0; j < tags; ++j) sums_[t] += alpha[j] *= emissions_[t * tags + j];
      for (int64_t j = 0; j < tags; ++j) alpha[j] /= sums_[t];
    }
    for (int64_t j = 0; j < tags; ++j)
      sums_.back() += alpha_[(steps - 1) * tags + j] * factors_[end(j)];
    for (const double sum : sums_) logSum += std::log(sum);
    return logSum;
  }

  std::vector<float> weights_;
  std::vector<double> factors_;  // exp(weight − its shift)
  double endsShift_ = 0;
  double transitionShift_ = 0;

  // Of the last sequence:
  std::vector<double> emissions_;  // exp(x − its row's maximum)
  std::vector<double> alpha_;
  std::vector<double> sums_;  // Each step's normalizer, and then that of the end weights.
};

double cyclesPerSequence(const HostTensor& x) {
  return static_cast<double>(x.values.size() * (x.type.width + 20)) /
         static_cast<double>(samplesIn(x) + 1);
}

struct CrfLossOp : Op {
  void forward(OpContext& context) const override {
    const HostTensor x = context.inputOnHost(kEmissions);
    const HostTensor labels = context.inputOnHost(kLabels);
    requireSameLengths(x, labels);
    const CrfForwardBackward shared(context.inputOnHost(kWeights));
    std::vector<float> losses(samplesIn(x));
    parallelFor(std::ssize(losses), cyclesPerSequence(x), [&](Range own) {
      CrfForwardBackward chain = shared;
      for (int64_t i = own.begin; i < own.end; ++i)
        losses[i] = static_cast<float>(chain.loss(valuesOf(x, i), idsOf(labels, i)));
    });
    context.writeFromHost(losses, storeIn(context.newOutput(0, std::ssize(losses), 1, nullptr)));
  }

  void backward(OpContext& context) const override {
    const HostTensor x = context.inputOnHost(kEmissions);
    const HostTensor labels = context.inputOnHost(kLabels);
    const std::vector<float> dLoss =
        toHost(context.device(), context.outputGradient().data, samplesIn(x));
    const CrfForwardBackward shared(context.inputOnHost(kWeights));
    std::vector<float> dx(x.values.size());
    // The sum over the sequences goes by chunks that do not depend on the number of threads.
    const int64_t size = context.matrix(kWeights).size();
    const auto chunks = static_cast<int>(std::clamp<int64_t>((1 << 20) / size, 1, 16));
    std::vector<std::vector<double>> parts(chunks, std::vector<double>(size));
    parallelFor(chunks, 3 * cyclesPerSequence(x) * std::ssize(dLoss) / chunks, [&](Range own) {
      CrfForwardBackward chain = shared;
      for (auto chunk = static_cast<int>(own.begin); chunk < own.end; ++chunk) {
        const Range sequences = Partition{chunk, chunks}.of(std::ssize(dLoss));
        for (int64_t i = sequences.begin; i < sequences.end; ++i) {
          chain.addGradient(valuesOf(x, i), idsOf(labels, i), dLoss[i],
                            std::span(dx).subspan(x.entriesOf(i).begin), parts[chunk]);
        }
      }
    });
    std::vector<double>& dWeights = parts[0];
    for (const std::vector<double>& part : std::span(parts).subspan(1))
      std::ranges::transform(dWeights, part, dWeights.begin(), std::plus());
    if (context.needsGradient(kEmissions))
      context.writeFromHost(dx, context.inputGradient(kEmissions));
    if (context.needsGradient(kWeights)) {
      context.writeFromHost({dWeights.begin(), dWeights.end()}, context.inputGradient(kWeights));
    }
  }

  bool isDifferentiable(int input) const override { return input != kLabels; }
};

void viterbi(std::span<const float> x, const HostTensor& weights, std::span<int32_t> path) {
  if (path.empty()) return;
  const CrfWeightLayout layout{weights.type.width};
  const int64_t tags = layout.tags;
  const std::vector<float>& w = weights.values;
  std::vector<int32_t> backPointers(x.size());
  std::vector<float> best(tags);
  std::vector<float> next(tags);
  std::vector<float> options(tags);
  for (int64_t j = 0; j < tags; ++j) best[j] = w[CrfWeightLayout::start(j)] + x[j];
  for (int64_t t = 1; t < std::ssize(path); ++t) {
    for (int64_t j = 0; j < tags; ++j) {
      for (int64_t i = 0; i < tags; ++i) options[i] = best[i] + w[layout.transition(i, j)];
      backPointers[t * tags + j] = argmax(options);
      next[j] = options[backPointers[t * tags + j]] + x[t * tags + j];
    }
    best.swap(next);
  }
  for (int64_t j = 0; j < tags; ++j) best[j] += w[layout.end(j)];
  path.back() = argmax(best);
  for (int64_t t = std::ssize(path) - 1; t > 0; --t) path[t - 1] = backPointers[t * tags + path[t]];
}

struct ViterbiDecodeOp : Op {
  void forward(OpContext& context) const override {
    const HostTensor x = context.inputOnHost(kEmissions);
    const HostTensor weights = context.inputOnHost(kWeights);
    std::vector<int32_t> paths(x.rows());
    parallelFor(samplesIn(x), 2 * cyclesPerSequence(x), [&](Range own) {
      for (int64_t i = own.begin; i < own.end; ++i) {
        const Range rows = x.rowsOf(i);
        viterbi(valuesOf(x, i), weights, std::span(paths).subspan(rows.begin, rows.size()));
      }
    });
    int32_t* ids = context.newIdOutput();
    if (!paths.empty()) context.device().upload(paths.data(), ids, std::span(paths).size_bytes());
  }

  bool isDifferentiable(int /*input*/) const override { return false; }
  OpAttributes attributes() const override { return {"viterbi_decode"}; }
};

}  // namespace

Value crfLoss(Value x, Value labels, Value weights) {
  return emit(CrfLossOp{}, {x, weights, labels}, {TensorKind::kDense, 1});
}

Value viterbiDecode(Value x, Value weights) {
  return emit(ViterbiDecodeOp{}, {x, weights}, {TensorKind::kId, x.width(), x.type().level});
}

}  // namespace paddle
