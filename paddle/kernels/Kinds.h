#pragma once

#include <concepts>

#include "paddle/tensor/Views.h"

namespace paddle::kernel {

/// Each header of kernels ends with one of these, and Kernel.h joins them.
template <class... Kernels>
struct List {};

/// A kernel that holds spans of the host's memory, and so has to be launched at once.
template <class K>
concept HasHostLists = requires {
  requires K::kHasHostLists;
};

/// A kernel that is its own code, for work that gains little from tuning. Every back end runs it as
/// `kernel(row, column)` over a grid of `kernel.rows()` × `kernel.cols()`, in no particular order,
/// so no two calls may write to the same place. The call must be PADDLE_PORTABLE.
template <class K>
concept Portable = requires(const K& kernel, int64_t index) {
  { kernel.rows() * kernel.cols() } -> std::integral;
  kernel(index, index);
};

}  // namespace paddle::kernel
