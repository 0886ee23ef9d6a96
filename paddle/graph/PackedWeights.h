#pragma once

#include <map>
#include <tuple>

#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// Weights that the steps of loops multiply by, each packed into panels at its first use in a
/// batch.
class PackedWeightCache {
 public:
  /// `weight` must be a parameter's values, or part of them.
  ConstMatrix panelsOf(const ConstMatrix& weight, bool transposed, Device& device);
  /// The values may have changed.
  void expire() { ++batch_; }

 private:
  struct Packed {
    explicit Packed(Device& device) : panels(device) {}

    DeviceArray<float> panels;
    int64_t batch = -1;
  };

  std::map<std::tuple<const float*, int64_t, int64_t, bool>, Packed> packed_;
  int64_t batch_ = 0;
};

}  // namespace paddle
