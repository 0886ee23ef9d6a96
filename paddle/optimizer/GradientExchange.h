#pragma once

#include "paddle/optimizer/GradientParts.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Gives each GPU the whole gradient of a parameter that has a copy on every one. Dense parts are
/// summed, and a table's terms are handed round. All GPUs get the same bits, so their copies, which
/// each updates by itself, stay equal.
class GradientExchange {
 public:
  GradientExchange(const Parameter& parameter, size_t index, const Workers& workers);

  void exchange(std::span<const Gradients> gradients);
  /// For the copy in `workers.memories()[copy]`.
  const GradientParts& parts(size_t copy) const { return sites_[copy].parts; }

 private:
  struct Site {
    Device* device;
    DeviceArray<float> sum;
    std::vector<DeviceArray<std::byte>> received;  // Four arrays of terms for each thread.
    GradientParts parts;
  };

  size_t siteOf(int worker) const;
  void sumDenseParts(std::span<const Gradients> gradients);
  void handRound(const SparseRowGrad& terms, int worker);

  const Parameter* parameter_;
  size_t index_;
  const Workers* workers_;
  std::vector<Site> sites_;
  std::vector<float*> sums_;
  std::vector<void*> arrays_;
};

}  // namespace paddle
