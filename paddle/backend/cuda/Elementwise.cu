#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Elementwise.h"

namespace paddle::cuda {
namespace {

/// Stores `result(row, column)` in each cell of the sink, or adds it.
template <class Result>
void write(OutputView sink, Queue& queue, Result result) {
  forEachCell(sink.rows, sink.cols, queue,
              [=] __device__(int64_t r, int64_t c) { sink.write(r, c, result(r, c)); });
}

template <class F>
struct MapResult {
  __device__ float operator()(int64_t r, int64_t c) const {
    return value(function, k.bias ? k.x.row(r)[c] + k.bias[c] : k.x.row(r)[c]);
  }
  F function;
  kernel::Map k;
};

template <class F>
struct MapGradientResult {
  __device__ float operator()(int64_t r, int64_t c) const {
    const float y = k.y.row(r)[c];
    const float x = std::is_base_of_v<fn::KeepsArgument, F> ? k.x.row(r)[c] : y;
    return k.dy.row(r)[c] * slope(function, x, y);
  }
  F function;
  kernel::MapGradient k;
};

}  // namespace

template <>
void run(const kernel::Fill& k, Queue& queue) {
  forEachCell(k.y.rows, k.y.cols, queue,
              [=] __device__(int64_t r, int64_t c) { k.y.write(r, c, k.value); });
}

template <>
void run(const kernel::Map& k, Queue& queue) {
  std::visit(
      [&]<class F>(F function) {
        write(k.y, queue, MapResult<F>{function, k});
      },
      k.function);
}

template <>
void run(const kernel::MapGradient& k, Queue& queue) {
  std::visit(
      [&]<class F>(F function) {
        write(k.dx, queue, MapGradientResult<F>{function, k});
      },
      k.function);
}

template <>
void run(const kernel::Multiply& k, Queue& queue) {
  forEachCell(k.y.rows, k.y.cols, queue, [=] __device__(int64_t r, int64_t c) {
    k.y.write(r, c, k.a.row(r)[c] * k.b.row(k.b.rows == 1 ? 0 : r)[k.b.cols == 1 ? 0 : c]);
  });
}

template <>
void run(const kernel::RepeatColumn& k, Queue& queue) {
  forEachCell(k.y.rows, k.y.cols, queue,
              [=] __device__(int64_t r, int64_t c) { k.y.write(r, c, *k.x.row(r)); });
}

template <>
void run(const kernel::Dropout& k, Queue& queue) {
  forEachCell(k.y.rows, k.y.cols, queue, [=] __device__(int64_t r, int64_t c) {
    k.y.write(r, c, k.rowKeys[r].uniform(static_cast<uint32_t>(c)) < k.rate ? 0 : k.x.row(r)[c]);
  });
}

}  // namespace paddle::cuda
