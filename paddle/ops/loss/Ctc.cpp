#include <cmath>
#include <limits>

#include "paddle/base/ParallelFor.h"
#include "paddle/graph/OpContext.h"
#include "paddle/ops/loss/SequenceLosses.h"
#include "paddle/tensor/HostMemory.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

constexpr double kLogZero = -std::numeric_limits<double>::infinity();

/// ln(eᵃ + eᵇ)
double logAddExp(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kLogZero ? a : a + std::log1p(std::exp(b - a));
}

/// The alignment lattice of one sequence, in log space. Its states are the label's symbols with a
/// blank before, between and after them.
class CtcLattice {
 public:
  CtcLattice(std::span<const float> p, int64_t width, std::span<const int32_t> label, int32_t blank)
      : width_(width), steps_(std::ssize(p) / width), symbols_{blank} {
    for (size_t i = 0; i < label.size(); ++i) {
      if (label[i] == blank) fail("a label contains {}, which is the blank", blank);
      symbols_.insert(symbols_.end(), {label[i], blank});
      stepsNeeded_ += i > 0 && label[i] == label[i - 1] ? 2 : 1;
    }
    // The log probabilities and the alphas, for each step and state.
    requireMemory(2.0 * sizeof(double) * static_cast<double>(steps_ * std::ssize(symbols_)));
    for (int64_t t = 0; t < steps_; ++t) {
      for (const int32_t symbol : symbols_)
        logP_.push_back(std::log(double{p[t * width + symbol]}));
    }
  }

  double loss() const { return hasPaths() ? -logTotal(logAlphas(symbols_, logP_)) : 0; }

  /// Adds `scale` times the gradient of the loss.
  void addGradient(double scale, std::span<float> dp) const {
    if (!hasPaths()) return;
    const std::vector<double> alphas = logAlphas(symbols_, logP_);
    // The betas are the alphas of the reversed lattice.
    const std::vector<double> betas =
        logAlphas({symbols_.rbegin(), symbols_.rend()}, {logP_.rbegin(), logP_.rend()});
    const double total = logTotal(alphas);
    for (size_t i = 0; i < alphas.size(); ++i) {
      const double derivative = std::exp(alphas[i] + betas[betas.size() - 1 - i] - total);
      dp[i / symbols_.size() * width_ + symbols_[i % symbols_.size()]] -=
          static_cast<float>(scale * derivative);
    }
  }

 private:
  bool hasPaths() const { return steps_ > 0 && steps_ >= stepsNeeded_; }

  /// For each step and state, the log probability of reaching it, excluding that step's own p.
  static std::vector<double> logAlphas(const std::vector<int32_t>& symbols,
                                       const std::vector<double>& logP) {
    const size_t states = symbols.size();
    std::vector<double> alphas(logP.size(), kLogZero);
    std::fill_n(alphas.begin(), std::min<size_t>(2, states), 0);
    for (size_t i = states; i < alphas.size(); ++i) {
      const size_t state = i % states;
      const auto from = [&](size_t back) {
        return alphas[i - states - back] + logP[i - states - back];
      };
      alphas[i] = state >= 1 ? logAddExp(from(0), from(1)) : from(0);
      // A blank may be skipped, unless it separates two equal symbols.
      if (state >= 2 && symbols[state] != symbols[state - 2])
        alphas[i] = logAddExp(alphas[i], from(2));
    }
    return alphas;
  }

  /// A path ends in the last symbol or in the blank after it.
  double logTotal(const std::vector<double>& alphas) const {
    const auto ending = [&](int back) { return alphas.end()[-back] + logP_.end()[-back]; };
    return symbols_.size() > 1 ? logAddExp(ending(1), ending(2)) : ending(1);
  }

  int64_t width_;
  int64_t steps_;
  int64_t stepsNeeded_ = 0;
  std::vector<int32_t> symbols_;  // For each state.
  std::vector<double> logP_;      // For each step and state.
};

struct CtcLossOp : Op {
  enum Input { kP, kLabels };

  CtcLossOp(int32_t blankId, bool dividesByLength) : blank(blankId), normByTimes(dividesByLength) {}

  void forward(OpContext& context) const override {
    const HostTensor p = context.inputOnHost(kP);
    const HostTensor labels = context.inputOnHost(kLabels);
    if (samplesIn(p) != samplesIn(labels))
      fail("it has {} input sequences, but {} labels", samplesIn(p), samplesIn(labels));
    std::vector<float> losses(samplesIn(p));
    forEachSequence(p, labels, [&](int64_t i, const CtcLattice& lattice) {
      losses[i] = static_cast<float>(lattice.loss());
    });
    context.writeFromHost(losses, storeIn(context.newOutput(0, std::ssize(losses), 1, nullptr)));
  }

  void backward(OpContext& context) const override {
    const HostTensor p = context.inputOnHost(kP);
    const HostTensor labels = context.inputOnHost(kLabels);
    const std::vector<float> dLoss =
        toHost(context.device(), context.outputGradient().data, samplesIn(p));
    std::vector<float> dp(p.values.size());
    forEachSequence(p, labels, [&](int64_t i, const CtcLattice& lattice) {
      const double divisor = normByTimes ? static_cast<double>(p.rowsOf(i).size()) : 1;
      lattice.addGradient(dLoss[i] / divisor, std::span(dp).subspan(p.entriesOf(i).begin));
    });
    context.writeFromHost(dp, context.inputGradient(kP));
  }

  bool isDifferentiable(int input) const override { return input == kP; }
  bool hasInexactGradient(OpContext& /*context*/) const override { return normByTimes; }

  /// Calls `visit(sample, lattice)`, in parallel unless the lattices take much memory.
  template <class Visit>
  void forEachSequence(const HostTensor& p, const HostTensor& labels, const Visit& visit) const {
    constexpr double kCyclesPerNode = 100;
    constexpr double kMaxNodesInParallel = 1 << 21;
    double largest = 0;
    for (int64_t i = 0; i < samplesIn(p); ++i)
      largest =
          std::max(largest, 2. * static_cast<double>(p.rowsOf(i).size() * labels.rowsOf(i).size()));
    parallelFor(samplesIn(p), largest > kMaxNodesInParallel ? 0 : kCyclesPerNode * largest,
                [&](Range own) {
                  for (int64_t i = own.begin; i < own.end; ++i)
                    visit(i, CtcLattice(valuesOf(p, i), p.type.width, idsOf(labels, i), blank));
                });
  }

  int32_t blank;
  bool normByTimes;
};

}  // namespace

Value ctcLoss(Value p, Value labels, int32_t blank, bool normByTimes) {
  return emit(CtcLossOp(blank, normByTimes), {p, labels}, {TensorKind::kDense, 1});
}

}  // namespace paddle
