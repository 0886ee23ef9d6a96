#include "paddle/graph/PackedWeights.h"

#include "paddle/backend/cpu/Gemm.h"
#include "paddle/kernels/Nhwc.h"

namespace paddle {

const float* PackedWeightCache::get(const ConstMatrix& weight, bool transposed, Device& host) {
  Entry& entry =
      entries_.try_emplace({weight.data, weight.rows, weight.cols, transposed}, host).first->second;
  if (entry.version != version_) {
    const int64_t size = cpu::packedSize(weight, transposed, host.precision());
    cpu::packB(weight, transposed, host.precision(), entry.packed.reserve(size));
    entry.version = version_;
  }
  return entry.packed.data();
}

const float* PackedWeightCache::nhwcFilters(const float* weights, const ConvolutionShape& shape,
                                            Device& gpu) {
  if (shape.hasNhwcWeights()) return weights;
  Entry& entry =
      filters_.try_emplace({weights, shape.filters, shape.window.volume()}, gpu).first->second;
  if (entry.version != version_) {
    gpu.run(kernel::filtersToNhwc(weights, shape, entry.packed.reserve(shape.weightCount())));
    entry.version = version_;
  }
  return entry.packed.data();
}

}  // namespace paddle
