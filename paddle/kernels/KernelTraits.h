#pragma once

#include <concepts>

#include "paddle/tensor/Views.h"

namespace paddle::kernel {

/// A list of kernel types. Each header of kernels ends with one, and Kernel.h joins them.
template <class... Kernels>
struct List {};

/// A kernel that holds spans of host memory. It must be launched at once, and so cannot be part of
/// a CUDA graph.
template <class K>
concept HasHostLists = requires {
  requires K::kHasHostLists;
};

/// A kernel with one implementation for all back ends, for work that gains little from tuning. A
/// back end calls `kernel(row, column)` over a grid of `kernel.rows()` × `kernel.cols()`, in no
/// particular order, so no two calls may write to the same address. The call must be
/// PADDLE_HOST_DEVICE. If it has a loop, the kernel should give its rough cost as `cycles()`, so
/// that the CPU knows when threads pay.
template <class K>
concept Portable = requires(const K& kernel, int64_t index) {
  { kernel.rows() * kernel.cols() } -> std::integral;
  kernel(index, index);
};

}  // namespace paddle::kernel
