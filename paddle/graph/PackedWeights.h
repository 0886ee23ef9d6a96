#pragma once

#include <map>
#include <tuple>

#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// Weights in the layout of the CPU's GEMM microkernel. Each is packed at its first use in a batch.
class PackedWeightCache {
 public:
  /// A `packedB` for kernel::Gemm. `weight` must be a parameter's values, or part of them.
  const float* get(const ConstMatrix& weight, bool transposed, Device& host);
  /// Call it when the parameters may have changed.
  void invalidate() { ++version_; }

 private:
  struct Entry {
    explicit Entry(Device& host) : packed(host) {}

    DeviceArray<float> packed;
    int64_t version = -1;
  };

  std::map<std::tuple<const float*, int64_t, int64_t, bool>, Entry> entries_;
  int64_t version_ = 0;
};

}  // namespace paddle
