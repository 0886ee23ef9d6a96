#include "paddle/kernels/Kernel.h"

#include <tuple>

#include "paddle/tensor/Device.h"

namespace paddle {
namespace {

thread_local double flops = 0;

int64_t multiplyAdds(const auto& /*kernel*/) { return 0; }
int64_t multiplyAdds(const kernel::Gemm& k) { return k.a.size() * k.c.cols; }
int64_t multiplyAdds(const ConvolutionShape& shape) {
  return shape.weightCount() * shape.window.outputPixels();
}
int64_t multiplyAdds(const kernel::Convolve& k) { return k.x.rows * multiplyAdds(k.shape); }
int64_t multiplyAdds(const kernel::ConvolutionWeightGradient& k) {
  return k.x.rows * multiplyAdds(k.shape);
}
/// As if all sequences were of the mean length, and counting only the scores that are not masked.
int64_t multiplyAdds(const kernel::Attention& k) {
  return k.q.size() * k.k.rows / std::max<int64_t>(k.sequenceCount, 1) * (k.isCausal ? 1 : 2);
}
int64_t multiplyAdds(const kernel::AttentionGradient& k) { return 2 * multiplyAdds(k.forward); }

}  // namespace

double flopsOfThisThread() { return flops; }

template <class K>
void Device::run(const K& kernel) {
  flops += 2 * static_cast<double>(multiplyAdds(kernel));
  if constexpr (requires { kernel.precision; }) {
    K withPrecision = kernel;
    withPrecision.precision = precision_;
    launch({withPrecision});
  } else {
    launch({kernel});
  }
}

template <class... K>
constexpr auto runFunctionsOf(const std::variant<K...>* /*list*/) {
  return std::tuple{&Device::run<K>...};
}

// Taking their addresses compiles them all here.
extern const auto kRunFunctions = runFunctionsOf(static_cast<const kernel::Any*>(nullptr));

}  // namespace paddle
