#pragma once

#include <cmath>
#include <span>
#include <variant>

#include "paddle/kernels/SparseRowGrad.h"

namespace paddle {

/// Learning methods. Their formulas are in formulas/Update-inl.h.
namespace method {

struct Momentum {};
struct AdaGrad {
  float epsilon;
};
struct DecayedAdaGrad {
  float epsilon;
};
struct RmsProp {
  float rho;
  float epsilon;
};
struct AdaDelta {
  float rho;
  float epsilon;
};
struct Adam {
  float beta1;
  float beta2;
  float epsilon;
};
struct Adamax {
  float beta1;
  float beta2;
};

}  // namespace method

using Method = std::variant<method::Momentum, method::AdaGrad, method::DecayedAdaGrad,
                            method::RmsProp, method::AdaDelta, method::Adam, method::Adamax>;

/// A parameter's arrays, all of one size. Those that its update does not need are null.
struct UpdateState {
  float* value = nullptr;       // w
  float* momentum = nullptr;    // v, or Adam's m
  float* history = nullptr;     // A, or Adamax's U
  float* history2 = nullptr;    // B
  float* rate = nullptr;        // r, if something will read it later
  float* sum = nullptr;         // S, for averaging
  const float* mask = nullptr;  // 0 for a pruned element, else 1
};

/// When a row of a sparse table was last brought up to date, in batches. 0 is never.
struct RowClock {
  uint32_t touched = 0;
  uint32_t settled = 0;  // Its decay is applied, and its value is in the sum, up to here.
};

/// The factors of an update that depend on how long its elements were left alone.
struct LazyDecay {
  float velocityKept;  // μ, or μ^gap under sparse momentum
  float drift;         // How many times the old velocity the value is owed.
  float historyKept;   // ρ^gap
  float newWeight;     // c
  float shrinkRate;    // k · η
  float summed;        // Batches for which the new value enters the sum.
};

/// What one batch does to one parameter.
struct UpdateStep {
  Method method;
  uint32_t batch = 0;  // t
  float rate = 0;      // η
  float stepRate = 0;  // η times the method's correction for this batch.
  float momentum = 0;
  float rho = 0;
  float clip = 0;      // 0: none.
  float l2InStep = 0;  // λ2, if it is part of the step.
  float l1 = 0;        // λ1 and λ2 of the shrink.
  float l2 = 0;
  int32_t shrinkBatches = 0;   // The batches that the shrink makes up for,
  bool shrinksLazily = false;  // or else each row's since it was settled.
  /// Sparse momentum forgets the drift that is owed after every so many batches. 0: not in use.
  uint32_t driftPeriod = 0;

  PADDLE_PORTABLE bool shrinks() const { return shrinksLazily || shrinkBatches > 0; }

  /// The clock of something that takes part in every batch.
  PADDLE_PORTABLE RowClock denseClock() const { return {batch - 1, batch - 1}; }

  PADDLE_PORTABLE LazyDecay decaySince(RowClock clock) const {
    const auto gap = static_cast<float>(batch - clock.touched);
    const auto unsettled = static_cast<float>(batch - clock.settled);
    LazyDecay decay{.velocityKept = momentum,
                    .drift = 0,
                    .historyKept = rho > 0 && gap > 1 ? std::pow(rho, gap) : rho,
                    .newWeight = clock.touched == 0 ? 1 : 1 - rho,
                    .shrinkRate = rate * (shrinksLazily ? unsettled : shrinkBatches),
                    .summed = unsettled};
    if (driftPeriod > 0) {
      // μ^(1 + forgotten) + ... + μ^(gap − 1)
      const uint32_t restart = (batch - 1) / driftPeriod * driftPeriod;
      const double forgotten = restart > clock.touched ? restart - clock.touched : 0;
      const double mu = momentum;
      const double kept = std::pow(mu, static_cast<double>(gap));
      decay.velocityKept = static_cast<float>(kept);
      decay.drift = static_cast<float>((std::pow(mu, 1 + forgotten) - kept) / (1 - mu));
    }
    return decay;
  }
};

/// One dense parameter's part in an UpdateDense.
struct DenseUpdate {
  UpdateStep step;
  UpdateState state;
  Range gradients;  // Its own among the kernel's.
  Range elements;
  uint32_t* diverged = nullptr;  // If 0, set to the batch when a value or state is not finite.
};

namespace kernel {

/// The sweep: for each element it adds up the gradients in order, masks, clips, steps, shrinks and
/// adds to the average. All the parameters have one method.
struct UpdateDense {
  static constexpr bool kHasHostLists = true;
  std::span<const DenseUpdate> parameters;
  std::span<const float* const> gradients;
  bool hasOtherReaders = false;  // Of the values, in other threads.
};

/// The same sweep over the touched rows of a table.
struct UpdateRows {
  UpdateStep step;
  UpdateState state;
  CoalescedRows gradient;
  RowClock* clocks = nullptr;  // Null if the step depends on no lapse.
  uint32_t* diverged = nullptr;
  bool hasOtherReaders = false;
};

/// Pays rows what they are owed up to `step.batch`: the shrink, then their share of the sum.
struct CatchUpRows {
  UpdateStep step;
  UpdateState state;
  int64_t width = 0;
  Range rows;
  RowClock* clocks = nullptr;  // Null: they owe the sum nothing.
  /// Only shrink, and only the rows that this batch's UpdateRows did not reach.
  bool completesSweep = false;

  PADDLE_PORTABLE bool movesClocks() const { return clocks && !completesSweep; }
  PADDLE_PORTABLE bool isOwed(int64_t row) const {
    if (completesSweep) return clocks[row].touched != step.batch;
    return step.shrinkBatches > 0 || (clocks && clocks[row].settled != step.batch);
  }
  PADDLE_PORTABLE LazyDecay decayOf(int64_t row) const {
    return step.decaySince(
        {.touched = step.batch - 1, .settled = movesClocks() ? clocks[row].settled : step.batch});
  }
};

using FusedUpdateKernels = List<UpdateDense, UpdateRows, CatchUpRows>;

}  // namespace kernel
}  // namespace paddle
