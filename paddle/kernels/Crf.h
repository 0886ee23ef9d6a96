#pragma once

#include "paddle/kernels/KernelTraits.h"

// The linear-chain conditional random field of ops/loss/SequenceLosses.h. The forward-backward
// algorithm runs in double, with each step's alphas scaled to a sum of 1 (Rabiner, 1989), which
// keeps logarithms out of the loops over pairs of tags.

namespace paddle::kernel {

/// A batch of sequences under a CRF.
struct Crf {
  /// The rows of `weights`. The transitions from tag i are in row kTransitions + i.
  enum Row { kStart, kEnd, kTransitions };

  ConstMatrix x;  // The emission scores.
  ConstMatrix weights;
  int64_t sequences = 0;
  const int32_t* starts = nullptr;

  PADDLE_HOST_DEVICE int64_t tags() const { return x.cols; }
  PADDLE_HOST_DEVICE Range stepsOf(int64_t sequence) const {
    return {starts[sequence], starts[sequence + 1]};
  }
  int64_t cyclesPerSequence() const { return x.size() * (tags() + 20) / (sequences + 1); }
};

/// factors = exp(weight − shift), where a shift is the largest weight of the start, of the end, or
/// of all transitions.
struct CrfFactors {
  ConstMatrix weights;
  MatrixView<double> factors;
  double* shifts = nullptr;

  static int64_t items() { return Crf::kTransitions + 1; }
  int64_t cycles() const { return 10 * weights.size(); }
  template <class Team>
  PADDLE_HOST_DEVICE void operator()(int64_t part, Team team) const {
    const int64_t count = weights.cols * (part == Crf::kTransitions ? weights.cols : 1);
    const double largest = team.max(count, weights.row(part));
    team.forEach(
        count, [&](int64_t i) { factors.row(part)[i] = std::exp(weights.row(part)[i] - largest); });
    team.forEach(1, [&](int64_t) { shifts[part] = largest; });
  }
};

/// What the forward algorithm leaves for the backward one. The matrices have the shape of x.
struct CrfLattice {
  MatrixView<double> factors;
  double* shifts = nullptr;
  MatrixView<double> alphas;
  MatrixView<double> emissions;  // exp(x − its row's maximum), divided by the step's normalizer.
};

/// Fills the lattice, and gives each sequence's loss if `losses` is set.
struct CrfForward {
  Crf crf;
  const int32_t* labels = nullptr;
  CrfLattice lattice;
  float* losses = nullptr;

  int64_t items() const { return crf.sequences; }
  int64_t cycles() const { return crf.cyclesPerSequence(); }
  template <class Team>
  PADDLE_HOST_DEVICE void operator()(int64_t sequence, Team team) const {
    const Range steps = crf.stepsOf(sequence);
    double loss = 0;
    for (int64_t t = steps.begin; t < steps.end; ++t) {
      const bool isFirst = t == steps.begin;
      loss += advance(t, isFirst, team) + lattice.shifts[isFirst ? Crf::kStart : Crf::kTransitions];
      loss -= double{crf.x.row(t)[labels[t]]} +
              crf.weights.row(isFirst ? Crf::kStart : Crf::kTransitions + labels[t - 1])[labels[t]];
    }
    if (steps.size() > 0) {
      const double* last = lattice.alphas.row(steps.end - 1);
      const double* ends = lattice.factors.row(Crf::kEnd);
      loss += std::log(team.sum(crf.tags(), [&](int64_t j) { return last[j] * ends[j]; }));
      loss += lattice.shifts[Crf::kEnd] - crf.weights.row(Crf::kEnd)[labels[steps.end - 1]];
    }
    if (losses) team.forEach(1, [&](int64_t) { losses[sequence] = static_cast<float>(loss); });
  }

  /// Computes the alphas of step t, and returns the logarithm of what they were divided by.
  template <class Team>
  PADDLE_HOST_DEVICE double advance(int64_t t, bool isFirst, Team team) const {
    double* alpha = lattice.alphas.row(t);
    double* emission = lattice.emissions.row(t);
    const double largest = team.max(crf.tags(), crf.x.row(t));
    team.forEach(crf.tags(), [&](int64_t j) {
      double reach = isFirst ? lattice.factors.row(Crf::kStart)[j] : 0;
      for (int64_t i = 0; i < crf.tags() && !isFirst; ++i)
        reach += lattice.alphas.row(t - 1)[i] * lattice.factors.row(Crf::kTransitions + i)[j];
      emission[j] = std::exp(crf.x.row(t)[j] - largest);
      alpha[j] = reach * emission[j];
    });
    const double total = team.sum(crf.tags(), [&](int64_t j) { return alpha[j]; });
    team.forEach(crf.tags(), [&](int64_t j) {
      alpha[j] /= total;
      emission[j] /= total;
    });
    return largest + std::log(total);
  }
};

/// The betas, times each sequence's dLoss. `dx`, if it is set, gets each tag's marginal probability
/// minus its count in the labels. The lattice's emissions are multiplied by the betas.
struct CrfBackward {
  Crf crf;
  const int32_t* labels = nullptr;
  const float* dLosses = nullptr;
  CrfLattice lattice;
  MatrixView<double> betas;
  OutputView dx;

  int64_t items() const { return crf.sequences; }
  int64_t cycles() const { return crf.cyclesPerSequence(); }
  template <class Team>
  PADDLE_HOST_DEVICE void operator()(int64_t sequence, Team team) const {
    const Range steps = crf.stepsOf(sequence);
    if (steps.size() == 0) return;
    const double scale = dLosses[sequence];
    const double* last = lattice.alphas.row(steps.end - 1);
    const double* ends = lattice.factors.row(Crf::kEnd);
    const double total = team.sum(crf.tags(), [&](int64_t j) { return last[j] * ends[j]; });
    for (int64_t t = steps.end - 1; t >= steps.begin; --t) {
      team.forEach(crf.tags(), [&](int64_t i) {
        const bool isLast = t == steps.end - 1;
        double beta = isLast ? scale * ends[i] / total : 0;
        for (int64_t j = 0; j < crf.tags() && !isLast; ++j)
          beta += lattice.factors.row(Crf::kTransitions + i)[j] * lattice.emissions.row(t + 1)[j];
        betas.row(t)[i] = beta;
        lattice.emissions.row(t)[i] *= beta;
        const double gradient = lattice.alphas.row(t)[i] * beta - (labels[t] == i ? scale : 0);
        if (dx.data) dx.write(t, i, static_cast<float>(gradient));
      });
    }
  }
};

/// After CrfBackward: each weight's expected count minus its count in the labels.
struct CrfWeightGradient {
  static constexpr int64_t kColumnsAtOnce = 8;  // A cache line.

  Crf crf;
  const int32_t* labels = nullptr;
  const float* dLosses = nullptr;
  CrfLattice lattice;
  MatrixView<double> betas;
  OutputView dWeights;

  int64_t rows() const { return dWeights.rows; }
  int64_t cols() const { return divCeil(dWeights.cols, kColumnsAtOnce); }
  int64_t cycles() const { return kColumnsAtOnce * crf.x.rows; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t part) const {
    const int64_t first = part * kColumnsAtOnce;
    const int64_t count = crf.tags() - first < kColumnsAtOnce ? crf.tags() - first : kColumnsAtOnce;
    double expected[kColumnsAtOnce] = {};
    double counted[kColumnsAtOnce] = {};
    const auto countLabel = [&](int64_t t, int64_t sequence) {
      if (Range{first, first + count}.contains(labels[t]))
        counted[labels[t] - first] += dLosses[sequence];
    };
    const int64_t from = row - Crf::kTransitions;
    for (int64_t sequence = 0; sequence < crf.sequences; ++sequence) {
      const Range steps = crf.stepsOf(sequence);
      if (from < 0 && steps.size() > 0) {
        const int64_t t = row == Crf::kStart ? steps.begin : steps.end - 1;
        for (int64_t j = 0; j < count; ++j)
          expected[j] += lattice.alphas.row(t)[first + j] * betas.row(t)[first + j];
        countLabel(t, sequence);
      }
      for (int64_t t = steps.begin + 1; t < steps.end && from >= 0; ++t) {
        const double before = lattice.alphas.row(t - 1)[from];
        for (int64_t j = 0; j < count; ++j)
          expected[j] += before * lattice.emissions.row(t)[first + j];
        if (labels[t - 1] == from) countLabel(t, sequence);
      }
    }
    for (int64_t j = 0; j < count; ++j) {
      const double factor = from < 0 ? 1 : lattice.factors.row(row)[first + j];
      dWeights.write(row, first + j, static_cast<float>(factor * expected[j] - counted[j]));
    }
  }
};

/// The path with the highest score. The two matrices are working memory in the shape of x.
struct Viterbi {
  Crf crf;
  Matrix best;
  MatrixView<int32_t> backPointers;
  int32_t* path = nullptr;

  int64_t items() const { return crf.sequences; }
  int64_t cycles() const { return 2 * crf.cyclesPerSequence(); }
  template <class Team>
  PADDLE_HOST_DEVICE void operator()(int64_t sequence, Team team) const {
    const Range steps = crf.stepsOf(sequence);
    if (steps.size() == 0) return;
    team.forEach(crf.tags(), [&](int64_t j) {
      best.row(steps.begin)[j] = crf.weights.row(Crf::kStart)[j] + crf.x.row(steps.begin)[j];
    });
    for (int64_t t = steps.begin + 1; t < steps.end; ++t) {
      team.forEach(crf.tags(), [&](int64_t j) {
        const float* into = crf.weights.row(Crf::kTransitions) + j;
        const int32_t i = backPointers.row(t)[j] = bestTag(t - 1, into, crf.tags());
        best.row(t)[j] = best.row(t - 1)[i] + into[i * crf.tags()] + crf.x.row(t)[j];
      });
    }
    team.forEach(1, [&](int64_t) {
      path[steps.end - 1] = bestTag(steps.end - 1, crf.weights.row(Crf::kEnd), 1);
      for (int64_t t = steps.end - 1; t > steps.begin; --t)
        path[t - 1] = backPointers.row(t)[path[t]];
    });
  }

  /// The lowest i with the highest best[t][i] + weights[i · stride].
  PADDLE_HOST_DEVICE int32_t bestTag(int64_t t, const float* weights, int64_t stride) const {
    int32_t tag = 0;
    float highest = best.row(t)[0] + weights[0];
    for (int32_t i = 1; i < crf.tags(); ++i) {
      const float score = best.row(t)[i] + weights[i * stride];
      tag = score > highest ? i : tag;
      highest = score > highest ? score : highest;
    }
    return tag;
  }
};

using CrfKernels = List<CrfFactors, CrfForward, CrfBackward, CrfWeightGradient, Viterbi>;

}  // namespace paddle::kernel
