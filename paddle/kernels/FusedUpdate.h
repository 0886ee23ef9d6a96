#pragma once

#include <cmath>
#include <span>
#include <variant>

#include "paddle/kernels/SparseRowGrad.h"

namespace paddle {

/// The optimizers, which v1 calls learning methods. Their formulas are in
/// formulas/FusedUpdate-inl.h.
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
/// Also AdamW, which has `UpdateStep::decoupledDecay` and an epsilon that depends on the batch.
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

/// A parameter's values and optimizer state, all of one size. Arrays that its update does not need
/// are null.
struct UpdateState {
  float* value = nullptr;       // w
  float* momentum = nullptr;    // v, or Adam's m
  float* history = nullptr;     // A, or Adamax's U
  float* history2 = nullptr;    // B
  float* rate = nullptr;        // r, if something will read it later
  float* sum = nullptr;         // S, for averaging
  const float* mask = nullptr;  // 0 for a pruned element, else 1
};

/// For lazy updates: the batches in which a row of a sparse parameter was last written. 0 is never.
struct RowTimestamps {
  uint32_t updated = 0;   // Its last gradient.
  uint32_t caughtUp = 0;  // Its decay is applied, and its value is in the sum, up to here.
};

/// The coefficients of an update that depend on the gap, the number of batches since the elements
/// last had a gradient.
struct LazyDecay {
  float velocityKept;  // μ, or μ^gap under sparse momentum
  float drift;         // The multiple of the old velocity that the skipped steps would have added.
  float historyKept;   // ρ^gap
  float newWeight;     // c
  float decayRate;     // k · η
  float summed;        // Batches for which the new value enters the sum.
};

/// The hyperparameters of one optimizer step of one parameter.
struct UpdateStep {
  Method method;
  uint32_t batch = 0;  // t
  float rate = 0;      // η
  float stepRate = 0;  // η times the method's correction for this batch.
  float momentum = 0;
  float rho = 0;
  float clip = 0;            // 0: none.
  float l2InStep = 0;        // λ2, if it is part of the step.
  float decoupledDecay = 0;  // AdamW's η · weight_decay.
  float l1 = 0;              // λ1 and λ2 of the decay that follows the step.
  float l2 = 0;
  int32_t decayBatches = 0;   // The number of batches whose decay is applied now.
  bool decaysLazily = false;  // Instead, all batches since each row last caught up.
  /// Sparse momentum drops the pending drift every so many batches. 0: sparse momentum is off.
  uint32_t driftPeriod = 0;
  /// Under clipping by norm, the factor on every gradient, in the device's memory.
  const float* gradientFactor = nullptr;

  PADDLE_HOST_DEVICE bool decays() const { return decaysLazily || decayBatches > 0; }

  /// The timestamps of elements that are updated in every batch.
  PADDLE_HOST_DEVICE RowTimestamps denseTimestamps() const { return {batch - 1, batch - 1}; }

  PADDLE_HOST_DEVICE LazyDecay decaySince(RowTimestamps timestamps) const {
    const auto gap = static_cast<float>(batch - timestamps.updated);
    const auto pending = static_cast<float>(batch - timestamps.caughtUp);
    LazyDecay decay{.velocityKept = momentum,
                    .drift = 0,
                    .historyKept = rho > 0 && gap > 1 ? std::pow(rho, gap) : rho,
                    .newWeight = timestamps.updated == 0 ? 1 : 1 - rho,
                    .decayRate = rate * (decaysLazily ? pending : decayBatches),
                    .summed = pending};
    if (driftPeriod > 0) {
      // μ^(1 + forgotten) + ... + μ^(gap − 1)
      const uint32_t restart = (batch - 1) / driftPeriod * driftPeriod;
      const double forgotten = restart > timestamps.updated ? restart - timestamps.updated : 0;
      const double mu = momentum;
      const double kept = std::pow(mu, static_cast<double>(gap));
      decay.velocityKept = static_cast<float>(kept);
      decay.drift = static_cast<float>((std::pow(mu, 1 + forgotten) - kept) / (1 - mu));
    }
    return decay;
  }
};

/// One parameter of an UpdateDense.
struct DenseUpdate {
  UpdateStep step;
  UpdateState state;
  Range gradients;  // Its range in `UpdateDense::gradients`.
  Range elements;
  uint32_t* diverged = nullptr;  // If 0, set to the batch when a value or state is not finite.
};

namespace kernel {

/// A fused multi-tensor optimizer step. For each element it sums the gradients in order, scales,
/// masks, clips, steps, applies L1 and L2 decay, and adds to the average. All the parameters have
/// one method.
struct UpdateDense {
  static constexpr bool kHasHostLists = true;
  std::span<const DenseUpdate> parameters;
  std::span<const float* const> gradients;
  bool nonTemporal = false;  // A hint: other threads will read the values.
};

/// The same step for the rows of a sparse parameter that have a gradient.
struct UpdateRows {
  UpdateStep step;
  UpdateState state;
  CoalescedRows gradient;
  RowTimestamps* timestamps = nullptr;  // Null if the step does not depend on the gap.
  uint32_t* diverged = nullptr;
  bool nonTemporal = false;
};

/// Applies what lazy updates have skipped, up to `step.batch`: the decay, and then the additions to
/// the sum for averaging.
struct CatchUpRows {
  UpdateStep step;
  UpdateState state;
  int64_t width = 0;
  Range rows;
  RowTimestamps* timestamps = nullptr;  // Null: the sum is up to date.
  /// Apply only the decay, and only to the rows that this batch's UpdateRows did not update.
  bool untouchedRowsOnly = false;

  PADDLE_HOST_DEVICE bool advancesTimestamps() const { return timestamps && !untouchedRowsOnly; }
  PADDLE_HOST_DEVICE bool isBehind(int64_t row) const {
    if (untouchedRowsOnly) return timestamps[row].updated != step.batch;
    return step.decayBatches > 0 || (timestamps && timestamps[row].caughtUp != step.batch);
  }
  PADDLE_HOST_DEVICE LazyDecay decayOf(int64_t row) const {
    return step.decaySince(
        {.updated = step.batch - 1,
         .caughtUp = advancesTimestamps() ? timestamps[row].caughtUp : step.batch});
  }
};

using FusedUpdateKernels = List<UpdateDense, UpdateRows, CatchUpRows>;

}  // namespace kernel
}  // namespace paddle
