#include <algorithm>

#include "paddle/backend/cpu/Convolution.h"
#include "paddle/backend/cpu/Kernels.h"

namespace paddle::cpu {
namespace {

/// Whether the method applies, and saves more than its transforms cost.
bool suitsWinograd(const ConvolutionShape& shape, int64_t images) {
  constexpr int64_t kMinChannels = 8;  // Fewer leave most of a vector empty.
  constexpr int64_t kMinPixels = 128;  // To pay for the filter transform. Wide layers need more.
  const Window& window = shape.window;
  const auto suits = [&](const WindowAxis& axis) {
    return axis.size == window.x.size && (axis.size == 3 || axis.size == 5) && axis.stride == 1 &&
           axis.dilation == 1 && axis.output > winograd::kTileSide / 2;
  };
  const int64_t channels = std::min(shape.channels, shape.filters);
  return window.is2d() && suits(window.y) && suits(window.x) && shape.groups == 1 &&
         channels >= kMinChannels &&
         images * window.outputPixels() >= std::max(kMinPixels, channels);
}

}  // namespace

template <>
void run(const kernel::Convolve& k) {
  if (!k.requiresDirect && suitsWinograd(k.shape, k.x.rows)) return winograd::run(k);
  onednn::run(k);
}

template <>
void run(const kernel::ConvolutionWeightGradient& k) {
  if (suitsWinograd(k.shape, k.x.rows)) return winograd::run(k);
  onednn::run(k);
}

}  // namespace paddle::cpu
