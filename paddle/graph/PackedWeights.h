#pragma once

#include <map>
#include <tuple>

#include "paddle/kernels/ImageShapes.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// Weights in the layout of the CPU's GEMM microkernel, or of cuDNN. Each is packed at its first
/// use in a batch.
class PackedWeightCache {
 public:
  /// A `packedB` for kernel::Gemm. `weight` must be a parameter's values, or part of them.
  const float* get(const ConstMatrix& weight, bool transposed, Device& host);
  /// The `nhwcWeights` for kernel::Convolve, from a parameter's values.
  const float* nhwcFilters(const float* weights, const ConvolutionShape& shape, Device& gpu);
  /// Call it when the parameters may have changed.
  void invalidate() { ++version_; }

 private:
  struct Entry {
    explicit Entry(Device& device) : packed(device) {}

    DeviceArray<float> packed;
    int64_t version = -1;
  };

  std::map<std::tuple<const float*, int64_t, int64_t, bool>, Entry> entries_;
  std::map<std::tuple<const float*, int64_t, int64_t>, Entry> filters_;
  int64_t version_ = 0;
};

}  // namespace paddle
