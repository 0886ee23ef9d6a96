#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/GradientNorm.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/GradientNorm.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// The number of running sums does not depend on the width of a vector. So ranks on different
/// processors get the same bits, and their parameters stay equal.
double squaresInFloat(std::span<const float* const> gradients, Range chunk) {
  constexpr int64_t kSums = 64;
  HWY_ALIGN float sums[kSums] = {};
  for (int64_t first = chunk.begin; first < chunk.end; first += kSums) {
    forEachVec(std::min(kSums, chunk.end - first), [&](auto at) {
      Vec g = 0;
      for (const float* gradient : gradients) g = g + at.load(gradient + first);
      at.store(sums, at.load(sums) + g * g);
    });
  }
  double total = 0;
  for (const float sum : sums) total += sum;
  return total;
}

double squaresInDouble(std::span<const float* const> gradients, Range chunk) {
  double total = 0;
  for (int64_t i = chunk.begin; i < chunk.end; ++i) {
    double g = 0;
    for (const float* gradient : gradients) g += gradient[i];
    total += g * g;
  }
  return total;
}

void squareDense(const kernel::SquareDense& k) {
  for (const DenseSquares& own : k.parameters) {
    const auto gradients = k.gradients.subspan(own.gradients.begin, own.gradients.size());
    for (int64_t i = 0; i < own.chunks(); ++i) {
      const double sum = squaresInFloat(gradients, own.chunk(i));
      k.sums[own.firstSum + i] = std::isinf(sum) ? squaresInDouble(gradients, own.chunk(i)) : sum;
    }
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(SquareDense, squareDense)
}  // namespace paddle::cpu
#endif
