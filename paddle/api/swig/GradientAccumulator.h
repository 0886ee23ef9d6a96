#pragma once

#include <set>

#include "paddle/parameter/Gradient.h"
#include "paddle/tensor/Workers.h"

namespace paddle::python {

/// Gradient accumulation over the backward passes since the last update. Usually there is one pass,
/// whose per-thread gradients go to the updater as they are. They are summed on the host only if
/// there are more passes, or the caller has a view of a gradient.
class GradientAccumulator {
 public:
  GradientAccumulator(const Parameters& parameters, Workers& workers);

  /// Adds the gradients of the last `add` to the sums. Call it before they are overwritten.
  void accumulate();
  void add(std::span<const Gradients> threads);

  /// A view of the parameter's sum, which the caller may read and write from now on.
  std::span<float> expose(size_t parameter);

  /// The accumulated gradients, for the updater. The sums start again from 0.
  std::span<const Gradients> take();

 private:
  struct Sum {
    std::vector<float> values;  // Empty until it is needed.
    std::set<int32_t> touchedRows;
  };

  void moveInto(Gradient& gradient, Sum& sum, const Parameter& parameter);

  const Parameters& parameters_;
  std::span<const Gradients> pending_;
  std::vector<Sum> sums_;
  bool hasAccumulated_ = false;
  bool isExposed_ = false;
  std::vector<Gradients> forUpdater_;  // All but the first thread's stay empty.
};

}  // namespace paddle::python
