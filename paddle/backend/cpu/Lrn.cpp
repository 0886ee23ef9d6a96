#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Lrn.cpp"
#include <hwy/foreach_target.h>

#include <vector>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/Lrn.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// A number for each channel, zero-padded at both ends, so that the sum of any window is a few
/// loads.
class ChannelWindows {
 public:
  ChannelWindows(std::vector<float>& memory, int64_t channels, int64_t below, int64_t above)
      : below_(std::min(below, channels)), size_(below_ + 1 + std::min(above, channels)) {
    memory.assign(channels + size_, 0);
    padded_ = memory.data();
  }

  float* numbers() const { return padded_ + below_; }

  template <class At>
  HWY_INLINE Vec sums(At at) const {
    Vec sum = 0;
    for (int64_t i = 0; i < size_; ++i) sum = sum + at.load(padded_ + i);
    return sum;
  }

 private:
  int64_t below_;
  int64_t size_;
  float* padded_ = nullptr;
};

/// Computes the `base` of LrnSettings, for one pixel after another.
class LrnBases {
 public:
  LrnBases(const LrnSettings& norm, int64_t channels)
      : norm_(norm),
        channels_(channels),
        squares_(memory(), channels, (norm.size - 1) / 2, norm.size / 2) {}

  HWY_INLINE void moveTo(const float* x) const {
    write(squares_.numbers(), channels_, false, [&](auto at) { return at.load(x) * at.load(x); });
  }

  template <class At>
  HWY_INLINE Vec base(At at) const {
    return 1 + norm_.scale * squares_.sums(at);
  }

  /// b^−power. Nearly every network keeps the default power, for which roots are quicker.
  HWY_INLINE Vec factor(Vec b) const {
    return norm_.power == 0.75F ? 1 / sqrt(b * sqrt(b)) : exp(-norm_.power * log(b));
  }

 private:
  static std::vector<float>& memory() {
    thread_local std::vector<float> floats;
    return floats;
  }

  LrnSettings norm_;
  int64_t channels_;
  ChannelWindows squares_;
};

void lrn(kernel::Lrn k, Range pixels) {
  const LrnBases bases(k.norm, k.x.cols);
  for (int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
    const float* x = k.x.row(pixel);
    bases.moveTo(x);
    Vec largest = 0;
    writeRow(storeIn(k.y), pixel, [&](auto at) {
      const Vec base = bases.base(at);
      largest = atLeast(largest, base);
      return at.load(x) * bases.factor(base);
    });
    if (hn::AllFalse(Floats(), (largest > kernel::Lrn::kLargestBase).raw)) continue;
    for (int64_t c = 0; c < k.x.cols; ++c) k.computeOne(pixel, c);
  }
}

void lrnGradient(kernel::LrnGradient k, Range pixels) {
  thread_local std::vector<float> memory;
  const ChannelWindows ratios(memory, k.x.cols, k.norm.size / 2, (k.norm.size - 1) / 2);
  const LrnBases bases(k.norm, k.x.cols);
  const float weight = 2 * k.norm.scale * k.norm.power;
  for (int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
    const float* x = k.x.row(pixel);
    const float* dy = k.dy.row(pixel);
    bases.moveTo(x);
    write(ratios.numbers(), k.x.cols, false,
          [&](auto at) { return at.load(dy) * at.load(k.y.row(pixel)) / bases.base(at); });
    writeRow(k.dx, pixel, [&](auto at) {
      return at.load(dy) * bases.factor(bases.base(at)) - weight * at.load(x) * ratios.sums(at);
    });
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_PARALLEL_KERNEL(Lrn, lrn, k.x.rows, k.x.cols* kExpCycles)
PADDLE_CPU_PARALLEL_KERNEL(LrnGradient, lrnGradient, k.x.rows, k.x.cols* kExpCycles)
}  // namespace paddle::cpu
#endif
