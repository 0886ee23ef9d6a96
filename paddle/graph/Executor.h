#pragma once

#include <array>
#include <functional>
#include <optional>

#include "paddle/base/Random.h"
#include "paddle/graph/MovingAverages.h"
#include "paddle/graph/PackedWeights.h"
#include "paddle/graph/Plan.h"
#include "paddle/graph/Profile.h"
#include "paddle/parameter/Gradient.h"
#include "paddle/tensor/Tensor.h"

namespace paddle {

/// The keys and sample numbers from which random ops draw, so that they draw the same however the
/// batch is divided among replicas.
struct Randomness {
  /// The sample and time step that a row in the step of a recurrent group belongs to.
  struct SampleStep {
    uint64_t sample = 0;
    int32_t position = 0;
  };

  RandomKey batch;
  int64_t firstSample = 0;
  std::span<const SampleStep> steps;  // Empty outside groups.

  /// An id for sample i that is unique in the batch, over all steps of all groups.
  uint64_t identify(int64_t i) const {
    if (steps.empty()) return firstSample + i;
    const SampleStep& step = steps[i % steps.size()];
    return RandomKey(step.sample)[step.position][i / steps.size()].bits();
  }
};

/// What an op keeps from its forward pass for its backward pass, or for the next batch.
struct OpState {
  virtual ~OpState() = default;
};

/// Points in the backward pass at which `onReady` is called, so that finished gradients can be
/// all-reduced while the rest are computed.
struct GradReadyHooks {
  std::span<const int64_t> afterNodes;  // Counts of nodes, in ascending order.
  std::function<void()> onReady;
};

/// Runs a plan forward and backward on one replica's device, and owns the values and their
/// gradients. Its buffers grow to fit the largest batch so far. Apart from that a step allocates
/// nothing.
class Executor {
 public:
  /// `host` is for the nodes that run there; by default it is `device`.
  Executor(const Plan& plan, const Parameters& parameters, Device& device, Device* host = nullptr);
  /// For the step of a loop, which an op of `outer` runs.
  Executor(const Plan& plan, const Executor& outer);

  /// Binds the inputs, which must not change until the step is over.
  void setSlots(std::span<const HostTensor> slots);
  void forward(Randomness randomness);
  /// Adds the gradients of the last forward pass's costs to `gradients`.
  void backward(Gradients& gradients, const GradReadyHooks& hooks = {});

  /// A value of the last forward pass. Under an optimized plan, only pinned values survive.
  const Tensor& value(ValueId id) const { return values_[id]; }

  /// Records each op in the profile. Null turns that off.
  void setProfile(Profile* profile) { workspace_->profile = profile; }

  /// The updates that forward passes have recorded since these were last cleared.
  MovingAverages& movingAverages() const { return workspace_->movingAverages; }

  /// The nodes whose gradient, after the last forward pass, is deliberately not the derivative.
  std::vector<const Node*> inexactNodes();

  // ---- For an op that runs a plan of its own

  /// Sets a value that has no producer. It keeps its declared type.
  void feed(ValueId id, Tensor tensor);
  /// Empty sequence offsets for a value, at a stable address.
  SequenceOffsets& newSequences(ValueId id);
  /// Begins a backward pass. Fed and seeded values get their gradients before `propagate`.
  void clearGradients();
  /// The gradient of a fed value will be added to `total`.
  void collectGradient(ValueId id, const Matrix& total);
  /// Where the next contribution to a value's gradient goes.
  OutputView gradientOutput(ValueId id);
  void propagate(Gradients& gradients) { propagate(gradients, plan_.backwardOrder); }

 private:
  friend class OpContext;

  struct Slot {
    int index;
    ValueId value;
    DeviceTensor column;
  };

  /// Shared by all ops of this executor and of its loops.
  struct Workspace {
    std::array<std::vector<DeviceArray<float>>, 2> scratch;  // On the device, and on the host.
    std::vector<RandomKey> rowKeys;
    PackedWeightCache packedWeights;
    Profile* profile = nullptr;
    MovingAverages movingAverages;
  };

  Executor(const Plan& plan, const Parameters& parameters, Device& device, Device& host,
           std::shared_ptr<Workspace> workspace);

  void propagate(Gradients& gradients, std::span<const int> nodes);
  Device& deviceAt(bool onHost) const { return onHost ? host_ : device_; }

  const Plan& plan_;
  const Parameters& parameters_;
  Device& device_;
  Device& host_;
  std::vector<Slot> slots_;
  std::vector<Tensor> values_;
  std::vector<std::unique_ptr<SequenceOffsets>>
      sequences_;  // For values whose op makes new sequence offsets.
  std::vector<Matrix> gradients_;
  std::vector<char> hasGradient_;
  std::vector<std::optional<ValueId>> bypassedTo_;  // The value that takes the gradient instead.
  std::vector<DeviceArray<float>> buffers_;

  bool isLoopStep_ = false;
  Randomness randomness_;
  Gradients* parameterGradients_ = nullptr;
  std::shared_ptr<Workspace> workspace_;
  std::map<const Node*, std::unique_ptr<OpState>> states_;
};

}  // namespace paddle
