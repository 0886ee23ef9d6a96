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

/// Which samples a step works on, so that random ops draw the same however a batch is sliced.
struct Randomness {
  /// What a sample in the step of a recurrent group stands for.
  struct SampleStep {
    uint64_t sample = 0;
    int32_t position = 0;
  };

  RandomKey batch;
  int64_t firstSample = 0;
  std::span<const SampleStep> steps;  // Empty outside groups.

  /// A number that tells sample i from all others of the batch, in every step of every group.
  uint64_t identify(int64_t i) const {
    if (steps.empty()) return firstSample + i;
    const SampleStep& place = steps[i % steps.size()];
    return RandomKey(place.sample)[place.position][i / steps.size()].bits();
  }
};

/// What an op keeps from its forward pass for its backward pass, or for the next batch.
struct OpState {
  virtual ~OpState() = default;
};

/// Places in a backward pass at which the gradients so far are wanted.
struct GradReadyHooks {
  std::span<const int64_t> afterNodes;  // Rising counts.
  std::function<void()> reach;
};

/// Runs a plan on one thread's device, and holds the values. Its buffers grow to fit the largest
/// batch so far; apart from that a step allocates nothing.
class Executor {
 public:
  /// `host` is for the nodes that run there; by default it is `device`.
  Executor(const Plan& plan, const Parameters& parameters, Device& device, Device* host = nullptr);
  /// For a plan that one of the ops of `outer` runs.
  Executor(const Plan& plan, const Executor& outer);

  /// The slots must stay as they are until the step is over.
  void setSlots(std::span<const Column> slots);
  void forward(Randomness randomness);
  /// Adds the gradients of the last forward pass's costs to `gradients`.
  void backward(Gradients& gradients, const GradReadyHooks& hooks = {});

  /// Of the last forward pass. Under an optimized plan only pinned values are still there.
  const Tensor& value(ValueId id) const { return values_[id]; }

  /// Charges each op to the profile from now on. Null ends that.
  void setProfile(Profile* profile) { workspace_->profile = profile; }

  /// What forward passes have noted since these were last cleared.
  MovingAverages& movingAverages() const { return workspace_->movingAverages; }

  /// The nodes whose gradient, after the last forward pass, is deliberately not the derivative.
  std::vector<const Node*> inexactNodes();

  // ---- For an op that runs a plan of its own

  /// Sets a value that no node makes. It keeps its declared type.
  void feed(ValueId id, Tensor tensor);
  /// Empty boundaries for a value, at an address that stays.
  SequenceOffsets& newSequences(ValueId id);
  /// Begins a backward pass. Fed and seeded values get their gradients before `propagate`.
  void clearGradients();
  /// The gradient of a fed value will be added to `total`.
  void collectGradient(ValueId id, const Matrix& total);
  /// Where the next share of a value's gradient goes.
  OutputView gradientOutput(ValueId id);
  void propagate(Gradients& gradients) { propagate(gradients, plan_.backwardOrder); }

 private:
  friend class OpContext;

  struct Slot {
    int index;
    ValueId value;
    DeviceColumn column;
  };

  /// Lent to the op that is running, here or in the step of a loop.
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
      sequences_;  // Of the values whose ops regroup their rows.
  std::vector<Matrix> gradients_;
  std::vector<char> hasGradient_;
  std::vector<std::optional<ValueId>> bypassedTo_;  // The value that takes the gradient instead.
  std::vector<DeviceArray<float>> buffers_;

  bool isStepOfLoop_ = false;
  Randomness randomness_;
  Gradients* parameterGradients_ = nullptr;
  std::shared_ptr<Workspace> workspace_;
  std::map<const Node*, std::unique_ptr<OpState>> states_;
};

}  // namespace paddle
