#pragma once

#include <array>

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
  /// `host` is for the nodes that run there; by default it is `device`.
  Executor(const Plan& plan, const Parameters& parameters, Device& device, Device* host = nullptr);

  /// The slots must stay as they are until the step is over.
  void setSlots(std::span<const Column> slots);
  void forward(Randomness randomness);
  /// Adds the gradients of the last forward pass's costs to `gradients`.
  void backward(Gradients& gradients);

  /// Of the last forward pass. Under an optimized plan only pinned values are still there.
  const Tensor& value(ValueId id) const { return values_[id]; }

  /// The nodes whose gradient, after the last forward pass, is deliberately not the derivative.
  std::vector<const Node*> inexactNodes();

 private:
  friend class OpContext;

  struct Slot {
    int index;
    ValueId value;
    DeviceColumn column;
  };

  Device& deviceAt(bool onHost) const { return onHost ? host_ : device_; }

  const Plan& plan_;
  Device& device_;
  Device& host_;
  std::vector<Slot> slots_;
  std::vector<Tensor> values_;
  std::vector<Sequences> sequences_;  // Of the values whose ops regroup their rows.
  std::vector<Matrix> gradients_;
  std::vector<char> hasGradient_;
  std::vector<DeviceArray<float>> buffers_;

  Randomness randomness_;
  Gradients* parameterGradients_ = nullptr;
  // Lent to the op that is running: those on the device, and those on the host.
  std::array<std::vector<DeviceArray<float>>, 2> scratch_;
  std::vector<RandomKey> rowKeys_;
};

}  // namespace paddle
