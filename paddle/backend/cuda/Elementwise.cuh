#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Elementwise.h"

namespace paddle::cuda {

inline Grid gridOf(const kernel::Fill& k) { return {k.y.size()}; }
__device__ inline void execute(const kernel::Fill& k, Pass) {
  forEachElement(k.y.rows, k.y.cols, [&](int64_t r, int64_t c) { k.y.write(r, c, k.value); });
}

inline Grid gridOf(const kernel::Unary& k) { return {k.y.size()}; }
__device__ inline void execute(const kernel::Unary& k, Pass) {
  forEachElement(k.y.rows, k.y.cols, [&](int64_t r, int64_t c) {
    k.y.write(r, c, valueOf(k.function, k.bias ? k.x.row(r)[c] + k.bias[c] : k.x.row(r)[c]));
  });
}

inline Grid gridOf(const kernel::UnaryGradient& k) { return {k.dx.size()}; }
__device__ inline void execute(const kernel::UnaryGradient& k, Pass) {
  forEachElement(k.dx.rows, k.dx.cols, [&](int64_t r, int64_t c) {
    const float y = k.y.row(r)[c];
    const float slope = withFunction(k.function, [&](auto f) {
      return derivative(
          f, std::is_base_of_v<fn::GradientNeedsInput, decltype(f)> ? k.x.row(r)[c] : y, y);
    });
    k.dx.write(r, c, k.dy.row(r)[c] * slope);
  });
}

inline Grid gridOf(const kernel::Multiply& k) { return {k.y.size()}; }
__device__ inline void execute(const kernel::Multiply& k, Pass) {
  forEachElement(k.y.rows, k.y.cols, [&](int64_t r, int64_t c) {
    k.y.write(r, c, k.a.row(r)[c] * k.b.row(k.b.rows == 1 ? 0 : r)[k.b.cols == 1 ? 0 : c]);
  });
}

inline Grid gridOf(const kernel::BroadcastColumn& k) { return {k.y.size()}; }
__device__ inline void execute(const kernel::BroadcastColumn& k, Pass) {
  forEachElement(k.y.rows, k.y.cols, [&](int64_t r, int64_t c) { k.y.write(r, c, *k.x.row(r)); });
}

inline Grid gridOf(const kernel::Dropout& k) { return {k.y.size()}; }
__device__ inline void execute(const kernel::Dropout& k, Pass) {
  forEachElement(k.y.rows, k.y.cols, [&](int64_t r, int64_t c) {
    k.y.write(
        r, c,
        k.rowKeys[r].uniform(static_cast<uint32_t>(c)) < k.rate ? 0 : k.scale * k.x.row(r)[c]);
  });
}

}  // namespace paddle::cuda
