#include <algorithm>

#include "paddle/backend/cpu/Convolvers.h"
#include "paddle/backend/cpu/Kernels.h"

namespace paddle::cpu {
namespace {

/// Whether the method applies, and saves more than its transforms cost.
bool suitsWinograd(const ConvolutionShape& shape, int64_t images) {
  constexpr int64_t kFewestChannels = 8;  // Fewer leave most of a vector empty.
  constexpr int64_t kFewestCells = 128;   // To repay the filters; those of a wide layer need more.
  const Window& window = shape.window;
  const auto suits = [&](const WindowAxis& axis) {
    return axis.size == window.x.size && (axis.size == 3 || axis.size == 5) && axis.stride == 1 &&
           axis.dilation == 1 && axis.output > winograd::kTileSide / 2;
  };
  const int64_t channels = std::min(shape.channels, shape.filters);
  return window.isFlat() && suits(window.y) && suits(window.x) && shape.groups == 1 &&
         channels >= kFewestChannels &&
         images * window.places() >= std::max(kFewestCells, channels);
}

}  // namespace

template <>
void run(const kernel::Convolve& k) {
  if (!k.keepsTies && suitsWinograd(k.shape, k.x.rows)) return winograd::run(k);
  onednn::run(k);
}

template <>
void run(const kernel::ConvolutionWeightGradient& k) {
  if (suitsWinograd(k.shape, k.x.rows)) return winograd::run(k);
  onednn::run(k);
}

}  // namespace paddle::cpu
