// Depthwise convolution, computed directly. In NHWC a vector holds neighbouring channels of a
// pixel.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/DepthwiseConvolution.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Convolution.h"
#include "paddle/backend/cpu/PartialSums.h"
#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/backend/cpu/WindowTaps.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// `filters` has a row for each tap, and x and y one for each pixel.
HWY_FLATTEN void convolveDepthwise(const WindowTaps& taps, Range pixels, ConstMatrix x,
                                   ConstMatrix filters, OutputView y) {
  taps.forEachPixel(pixels, [&](int64_t pixel, auto lines, auto alongX) {
    forEachVecRun(x.cols, [&](auto at, auto count) {
      hn::Vec<Floats> sums[count] = {};
      for (const Tap line : lines) {
        for (const Tap tap : alongX) {
          const float* in = x.row(line.source + tap.source);
          const float* weights = filters.row(line.index + tap.index);
          for (int v = 0; v < count; ++v)
            sums[v] = mulAdd(at.load(in + v * kLanes), at.load(weights + v * kLanes), sums[v]).raw;
        }
      }
      for (int v = 0; v < count; ++v, at.index += kLanes) writeAt(y, pixel, at, sums[v]);
    });
  });
}

HWY_FLATTEN void depthwiseFilterGradient(const WindowTaps& taps, Range pixels, ConstMatrix x,
                                         ConstMatrix dy, Matrix dFilters) {
  std::fill_n(dFilters.data, dFilters.size(), 0.F);
  taps.forEachPixel(pixels, [&](int64_t pixel, auto lines, auto alongX) {
    forEachVecRun(x.cols, [&](auto at, auto count) {
      hn::Vec<Floats> gradients[count];
      for (int v = 0; v < count; ++v) gradients[v] = at.load(dy.row(pixel) + v * kLanes).raw;
      for (const Tap line : lines) {
        for (const Tap tap : alongX) {
          for (int v = 0; v < count; ++v) {
            const float* in = x.row(line.source + tap.source) + v * kLanes;
            float* sum = dFilters.row(line.index + tap.index) + v * kLanes;
            at.store(sum, mulAdd(at.load(in), gradients[v], at.load(sum)));
          }
        }
      }
    });
  });
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
namespace {

HWY_EXPORT(convolveDepthwise);
HWY_EXPORT(depthwiseFilterGradient);

double cyclesPerPixel(const ConvolutionShape& shape) {
  return static_cast<double>(shape.weightCount()) / 6;
}

}  // namespace

void depthwise::run(const kernel::Convolve& k) {
  const int64_t channels = k.shape.channels;
  const int64_t volume = k.shape.window.volume();
  const Scratch memory(volume * channels);
  const Matrix filters{memory.data(), volume, channels};
  for (int64_t i = 0; i < filters.size(); ++i) filters.row(i % volume)[i / volume] = k.weights[i];

  const WindowTaps taps(k.shape.window, k.isTransposed);
  const ConstMatrix x{k.x.data, k.x.size() / channels, channels};
  const OutputView y{{k.y.data, k.y.size() / channels, channels}, k.y.accumulates};
  parallelFor(y.rows, cyclesPerPixel(k.shape), [&](Range own) {
    constexpr int64_t kFloatsInCache = 32 << 10;
    forEachBlock(own, divCeil(kFloatsInCache, channels), [&](Range pixels) {
      HWY_DYNAMIC_DISPATCH(convolveDepthwise)(taps, pixels, x, filters, y);
      runEpilogue(k, pixels);
    });
  });
}

void depthwise::run(const kernel::ConvolutionWeightGradient& k) {
  const int64_t channels = k.shape.channels;
  const int64_t volume = k.shape.window.volume();
  const WindowTaps taps(k.shape.window);
  const ConstMatrix x{k.x.data, k.x.size() / channels, channels};
  const ConstMatrix dy{k.dy.data, k.dy.size() / channels, channels};
  PartialSums sums(chunkCount(dy.rows, 128, kLongSum), volume * channels);
  sums.compute(dy.rows, cyclesPerPixel(k.shape), [&](Range pixels, float* part) {
    HWY_DYNAMIC_DISPATCH(depthwiseFilterGradient)(taps, pixels, x, dy, {part, volume, channels});
  });

  const Scratch memory(volume * channels);
  const Matrix total{memory.data(), volume, channels};
  sums.writeTotal(storeIn(total));
  for (int64_t i = 0; i < total.size(); ++i) k.dw.write(0, i, total.row(i % volume)[i / volume]);
}

}  // namespace paddle::cpu
#endif
