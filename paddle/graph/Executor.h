#pragma once

#include "paddle/graph/Plan.h"
#include "paddle/math/Tensor.h"
#include "paddle/parameter/Gradient.h"
#include "paddle/utils/Random.h"

namespace paddle {

/// Which samples a step works on, so that random ops draw the same however a batch is sliced.
struct Randomness {
  RandomKey batch;
  int64_t firstSample = 0;
};

/// Runs a plan on one thread's device, and holds the values. Its buffers grow to fit the largest
/// batch so far; apart from that a step allocates nothing.
class Executor {
 public:
  Executor(const Plan& plan, const Parameters& parameters, Device& device);

  void forward(std::span<const Tensor> slots, Randomness randomness);
  /// Adds the gradients of the last forward pass's costs to `gradients`.
  void backward(Gradients& gradients);

  /// Of the last forward pass. Under an optimized plan only pinned values are still there.
  const Tensor& value(ValueId id) const { return values_[id]; }

  /// The nodes whose gradient, after the last forward pass, is deliberately not the derivative.
  std::vector<const Node*> inexactNodes();

 private:
  friend class OpContext;

  const Plan& plan_;
  Device& device_;
  std::vector<std::pair<int, ValueId>> slotValues_;
  std::vector<Tensor> values_;
  std::vector<Matrix> gradients_;
  std::vector<char> hasGradient_;
  std::vector<DeviceArray<float>> buffers_;

  Randomness randomness_;
  Gradients* parameterGradients_ = nullptr;
  std::vector<DeviceArray<std::byte>> temporaries_;  // Lent to the op that is running.
  std::vector<RandomKey> rowKeys_;
};

}  // namespace paddle
