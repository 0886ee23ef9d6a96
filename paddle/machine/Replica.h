#pragma once

#include "paddle/machine/Program.h"

namespace paddle {

/// A run of a batch's samples that go through the network together. Usually it is all of them.
struct MicroBatch {
  Range samples;
  bool isFirst = true;
  bool isLast = true;
};

/// One data-parallel copy of the model, on one worker: its samples of the batch, their activations,
/// and its metric accumulators. Replicas share the parameters.
class alignas(64) Replica {
 public:
  Replica(const Program& program, const Parameters& parameters, Device& device, Device& host);

  bool isEmpty() const { return samples_.size() == 0; }

  /// Runs the samples forward, and adds them to the cost and the evaluators. If `gradients` are
  /// given, the first part of a batch replaces them and the others add to them. Nothing here waits
  /// for a GPU, unless an op or an evaluator needs a value on the host.
  void run(const Batch& batch, MicroBatch part, RandomKey key, Gradients* gradients,
           const GradReadyHooks& hooks);

  /// The backward pass of a `run` that was given no gradients.
  void backward(Gradients& gradients);

  /// Has the evaluators that print or write files do so for the last run.
  void write() const;

  MovingAverages& movingAverages() const { return executor_.movingAverages(); }

  /// The sum of every element of every output, since the last call.
  double takeCost();
  MetricState takeMetricState(size_t evaluator) { return accumulators_[evaluator].take(); }
  HostTensor download(ValueId value) const { return toHost(device_, executor_.value(value)); }
  std::vector<const Node*> inexactNodes() { return executor_.inexactNodes(); }
  void setProfile(Profile* profile) { executor_.setProfile(profile_ = profile); }

 private:
  void bindFetchedRows();
  void updateMetrics();

  const Program& program_;
  const Parameters& parameters_;
  Device& device_;
  std::vector<HostTensor> columns_;  // The slots, and then one for each lookup.
  std::vector<DeviceArray<float>> fetchedValues_;
  Executor executor_;
  std::vector<MetricAccumulator> accumulators_;
  DeviceArray<double> cost_;
  Range samples_;
  Profile* profile_ = nullptr;
};

}  // namespace paddle
