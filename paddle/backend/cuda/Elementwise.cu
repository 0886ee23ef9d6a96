#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Elementwise.h"

namespace paddle::cuda {
namespace {

/// Stores `result(row, column)` in each element of `out`, or adds it.
template <class Result>
void write(OutputView out, StreamContext& context, Result result) {
  forEachElement(out.rows, out.cols, context,
                 [=] __device__(int64_t r, int64_t c) { out.write(r, c, result(r, c)); });
}

template <class F>
struct UnaryResult {
  __device__ float operator()(int64_t r, int64_t c) const {
    return value(function, k.bias ? k.x.row(r)[c] + k.bias[c] : k.x.row(r)[c]);
  }
  F function;
  kernel::Unary k;
};

template <class F>
struct UnaryGradientResult {
  __device__ float operator()(int64_t r, int64_t c) const {
    const float y = k.y.row(r)[c];
    const float x = std::is_base_of_v<fn::GradientNeedsInput, F> ? k.x.row(r)[c] : y;
    return k.dy.row(r)[c] * derivative(function, x, y);
  }
  F function;
  kernel::UnaryGradient k;
};

}  // namespace

template <>
void run(const kernel::Fill& k, StreamContext& context) {
  forEachElement(k.y.rows, k.y.cols, context,
                 [=] __device__(int64_t r, int64_t c) { k.y.write(r, c, k.value); });
}

template <>
void run(const kernel::Unary& k, StreamContext& context) {
  std::visit(
      [&]<class F>(F function) {
        write(k.y, context, UnaryResult<F>{function, k});
      },
      k.function);
}

template <>
void run(const kernel::UnaryGradient& k, StreamContext& context) {
  std::visit(
      [&]<class F>(F function) {
        write(k.dx, context, UnaryGradientResult<F>{function, k});
      },
      k.function);
}

template <>
void run(const kernel::Multiply& k, StreamContext& context) {
  forEachElement(k.y.rows, k.y.cols, context, [=] __device__(int64_t r, int64_t c) {
    k.y.write(r, c, k.a.row(r)[c] * k.b.row(k.b.rows == 1 ? 0 : r)[k.b.cols == 1 ? 0 : c]);
  });
}

template <>
void run(const kernel::BroadcastColumn& k, StreamContext& context) {
  forEachElement(k.y.rows, k.y.cols, context,
                 [=] __device__(int64_t r, int64_t c) { k.y.write(r, c, *k.x.row(r)); });
}

template <>
void run(const kernel::Dropout& k, StreamContext& context) {
  forEachElement(k.y.rows, k.y.cols, context, [=] __device__(int64_t r, int64_t c) {
    k.y.write(r, c, k.rowKeys[r].uniform(static_cast<uint32_t>(c)) < k.rate ? 0 : k.x.row(r)[c]);
  });
}

}  // namespace paddle::cuda
