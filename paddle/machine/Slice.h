#pragma once

#include "paddle/machine/Program.h"

namespace paddle {

/// One thread's part of a machine: its samples of the batch, and all that is computed from them.
class alignas(64) Slice {
 public:
  Slice(const Program& program, const Parameters& parameters, Device& device);

  bool isEmpty() const { return isEmpty_; }

  void forward(const Batch& batch, Range samples, RandomKey key);
  /// Replaces `gradients` by those of the last forward pass.
  void backward(Gradients& gradients);
  /// Lets the evaluators see the last forward pass, and works out its cost.
  void score();

  /// The sum of every element of every output.
  double cost() const { return cost_; }
  Tally takeTally(size_t evaluator) { return meters_[evaluator].take(); }
  Column download(ValueId value) const { return toHost(device_, executor_.value(value)); }
  std::vector<const Node*> inexactNodes() { return executor_.inexactNodes(); }

 private:
  const Program& program_;
  Device& device_;
  std::vector<Column> columns_;
  std::vector<DeviceColumn> deviceColumns_;
  std::vector<Tensor> slots_;
  Executor executor_;
  std::vector<Meter> meters_;
  DeviceArray<double> deviceCost_;
  double cost_ = 0;
  bool isEmpty_ = true;
};

}  // namespace paddle
