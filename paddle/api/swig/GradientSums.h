#pragma once

#include <set>

#include "paddle/parameter/Gradient.h"
#include "paddle/tensor/Workers.h"

namespace paddle::python {

/// The gradients of the backward passes since the last update. Usually there is one pass, whose
/// threads' gradients go to the updater as they are. Only if there are more, or the caller looks,
/// are they summed, on the host.
class GradientSums {
 public:
  GradientSums(const Parameters& parameters, Workers& workers);

  /// Call before the gradients of the last `add` are overwritten.
  void settle();
  void add(std::span<const Gradients> threads);

  /// The caller may read and write this from now on.
  std::span<float> expose(size_t parameter);

  /// Everything so far, for the updater. The sums start again from 0.
  std::span<const Gradients> take();

 private:
  struct Sum {
    std::vector<float> values;  // Empty until it is needed.
    std::set<int32_t> touchedRows;
  };

  void moveInto(Gradient& gradient, Sum& sum, const Parameter& parameter);

  const Parameters& parameters_;
  std::span<const Gradients> unsummed_;
  std::vector<Sum> sums_;
  bool hasSums_ = false;
  bool isExposed_ = false;
  std::vector<Gradients> taken_;  // All but the first thread's stay empty.
};

}  // namespace paddle::python
