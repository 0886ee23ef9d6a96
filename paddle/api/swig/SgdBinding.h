#pragma once

#include "paddle/api/swig/MachineBinding.h"
#include "paddle/trainer/Trainer.h"

namespace paddle::python {

/// The C++ side of paddle.v2's trainer.SGD. It steps a Trainer that has no callbacks, since the
/// caller's event handler takes their place. python/paddle/v2/steps.py decides when each step runs.
///
/// Training and testing have networks of their own, with the parameters of `machine`. That one only
/// recomputes a batch whose layers the caller reads, so reading changes no bit of training.
class SgdBinding {
 public:
  /// `machine` must outlive it. Of the serialized TrainerConfig it needs the optimizer's settings.
  SgdBinding(MachineBinding& machine, std::span<const char> config);

  /// Starts the counters, the schedule and the average afresh. Momentum and the like carry on.
  void start();
  /// Validates the next batch.
  void feed(std::vector<InputSlot> slots);
  /// Runs that batch, after the update of the one before it. Returns its summed cost.
  double forwardBackward();
  /// Does nothing if the last batch has had its update. With `keepsLayers`, the machine can still
  /// give that batch's layers afterwards.
  void update(bool keepsLayers);
  void finishPass();
  /// Drops a gradient that has not been applied, and brings lazily updated rows up to date.
  void stop();

  /// Of the batch that awaits its update, or else zeros.
  std::vector<float> gradient(int parameter);
  MetricValues batchMetrics() const { return training_.metrics(batch_); }
  MetricValues passMetrics() const { return training_.metrics(pass_); }

  void startTest();
  /// Returns the batch's summed cost.
  double test(std::vector<InputSlot> slots);
  MetricValues finishTest();

  /// Swaps the averaged values in, until `restore`.
  void apply();
  void restore();

 private:
  MachineBinding& machine_;
  MachineBinding training_;
  MachineBinding testing_;
  Network& network_;
  std::optional<Trainer> trainer_;
  std::optional<Feed> next_;
  std::optional<Batch> awaitingUpdate_;
  EvaluatorState batch_;
  EvaluatorState pass_;
  EvaluatorState test_;
};

}  // namespace paddle::python
