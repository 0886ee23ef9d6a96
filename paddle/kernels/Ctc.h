#pragma once

#include "paddle/kernels/KernelTraits.h"

// Connectionist temporal classification, in log space and in double.

namespace paddle::kernel {

/// One sequence's alignment lattice. Its states are the label's symbols, with a blank before,
/// between and after them.
struct CtcLattice {
  Range steps;         // Rows of p.
  int64_t label = 0;   // Its first symbol, among all the labels.
  int64_t states = 0;  // 0 if the label does not fit in the steps.
  int64_t memory = 0;  // Where its `memorySize` numbers start.
  float gradientScale = 1;

  /// A number for each node, and two more rows.
  int64_t memorySize() const { return (steps.size() + 2) * states; }
};

/// The loss of each sequence or, with `dLosses`, its gradient.
struct Ctc {
  ConstMatrix p;
  const int32_t* labels = nullptr;
  int32_t blank = 0;
  int64_t sequences = 0;
  const CtcLattice* lattices = nullptr;
  double* memory = nullptr;
  int64_t memorySize = 0;
  float* losses = nullptr;
  const float* dLosses = nullptr;
  Matrix dp;  // It is added to.

  int64_t items() const { return sequences; }
  int64_t cycles() const { return 100 * memorySize / (sequences + 1); }
  template <class Team>
  PADDLE_HOST_DEVICE void operator()(int64_t sequence, Team team) const {
    const CtcLattice lattice = lattices[sequence];
    const double total = lattice.states > 0 ? sweep(lattice, /*isBackward=*/false, team) : 0;
    if (losses) team.forEach(1, [&](int64_t) { losses[sequence] = static_cast<float>(0 - total); });
    if (!dLosses || lattice.states == 0) return;

    sweep(lattice, /*isBackward=*/true, team);
    const double scale = double{dLosses[sequence]} * lattice.gradientScale;
    team.forEach(lattice.steps.size(), [&](int64_t t) {
      const double* nodes = memory + lattice.memory + t * lattice.states;
      for (int64_t state = 0; state < lattice.states; ++state) {
        dp.row(lattice.steps.begin + t)[symbolOf(lattice, state)] -=
            static_cast<float>(scale * std::exp(nodes[state] - total));
      }
    });
  }

  PADDLE_HOST_DEVICE int32_t symbolOf(const CtcLattice& lattice, int64_t state) const {
    return state % 2 == 0 ? blank : labels[lattice.label + state / 2];
  }

  /// ln(eᵃ + eᵇ)
  PADDLE_HOST_DEVICE static double logAddExp(double a, double b) {
    const double high = a < b ? b : a;
    const double low = a < b ? a : b;
    return low == -INFINITY ? high : high + std::log1p(std::exp(low - high));
  }

  /// Sets each node to its alpha, the log probability of reaching it without its own p. Backward,
  /// it adds the beta: the alpha of the reversed lattice. Returns that of all paths.
  template <class Team>
  PADDLE_HOST_DEVICE double sweep(const CtcLattice& lattice, bool isBackward, Team team) const {
    const int64_t steps = lattice.steps.size();
    const int64_t states = lattice.states;
    double* nodes = memory + lattice.memory;
    const auto stateOf = [&](int64_t i) { return isBackward ? states - 1 - i : i; };
    // The alphas of the last two steps, with their own p.
    const auto passed = [&](int64_t step) { return nodes + (steps + step % 2) * states; };
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t t = isBackward ? steps - 1 - step : step;
      const double* before = passed(step + 1);
      team.forEach(states, [&](int64_t i) {
        const int32_t symbol = symbolOf(lattice, stateOf(i));
        double alpha = i < 2 ? 0 : -INFINITY;
        if (step > 0) {
          alpha = i >= 1 ? logAddExp(before[i], before[i - 1]) : before[i];
          // A blank may be skipped, unless it separates two equal symbols.
          if (i >= 2 && symbol != symbolOf(lattice, stateOf(i - 2)))
            alpha = logAddExp(alpha, before[i - 2]);
        }
        double& node = nodes[t * states + stateOf(i)];
        node = isBackward ? node + alpha : alpha;
        passed(step)[i] = alpha + std::log(double{p.row(lattice.steps.begin + t)[symbol]});
      });
    }
    // A path ends in the last symbol or in the blank after it.
    const double* last = passed(steps - 1);
    return team.sum(1, [&](int64_t) {
      return states > 1 ? logAddExp(last[states - 1], last[states - 2]) : last[0];
    });
  }
};

using CtcKernels = List<Ctc>;

}  // namespace paddle::kernel
