#include <algorithm>

#include "paddle/backend/cpu/Convolution.h"
#include "paddle/backend/cpu/Gemm.h"
#include "paddle/backend/cpu/Kernels.h"
#include "paddle/kernels/Elementwise.h"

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

/// Whether the convolution is a GEMM of the pixels as they lie.
bool isPointwise(const ConvolutionShape& shape) {
  const auto isPoint = [](const WindowAxis& axis) {
    return axis.size == 1 && axis.stride == 1 && axis.padding == 0 && axis.input == axis.output;
  };
  return shape.groups == 1 && std::ranges::all_of(shape.window.axes(), isPoint);
}

template <class M>
M withRowsOf(int64_t width, M matrix) {
  matrix.rows = matrix.size() / width;
  matrix.stride = matrix.cols = width;
  return matrix;
}

void convolvePointwise(const kernel::Convolve& k) {
  packedGemm({.a = withRowsOf(k.isTransposed ? k.shape.filters : k.shape.channels, k.x),
              .b = {k.weights, k.shape.filters, k.shape.channels},
              .transposeB = !k.isTransposed,
              .c = withRowsOf(k.outputChannels(), k.y),
              .bias = k.bias,
              .function = k.function,
              .precision = k.precision});
}

void pointwiseWeightGradient(const kernel::ConvolutionWeightGradient& k) {
  gemm({.a = withRowsOf(k.shape.filters, k.dy),
        .transposeA = true,
        .b = withRowsOf(k.shape.channels, k.x),
        .c = withRowsOf(k.shape.channels, k.dw),
        .precision = k.precision});
}

bool isDepthwise(const ConvolutionShape& shape) {
  return shape.groups > 1 && shape.groups == shape.channels && shape.groups == shape.filters;
}

}  // namespace

void runEpilogue(const kernel::Convolve& k, Range pixels) {
  if (!k.hasEpilogue()) return;
  const Matrix y{k.y.data + pixels.begin * k.outputChannels(), pixels.size(), k.outputChannels()};
  run(kernel::Unary{k.function, y, k.bias, storeIn(y)});
}

template <>
void run(const kernel::Convolve& k) {
  if (k.x.rows == 0) return;
  if (isPointwise(k.shape)) return convolvePointwise(k);
  if (isDepthwise(k.shape)) return depthwise::run(k);
  if (!k.requiresDirect && suitsWinograd(k.shape, k.x.rows)) return winograd::run(k);
  implicit_gemm::run(k);
}

template <>
void run(const kernel::ConvolutionWeightGradient& k) {
  if (k.x.rows == 0) return run(kernel::Fill{0, k.dw});
  if (isPointwise(k.shape)) return pointwiseWeightGradient(k);
  if (isDepthwise(k.shape)) return depthwise::run(k);
  if (suitsWinograd(k.shape, k.x.rows)) return winograd::run(k);
  implicit_gemm::run(k);
}

}  // namespace paddle::cpu
