#pragma once

#include <concepts>

#include <cmath>
#include "paddle/kernels/LongSums.h"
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

/// A portable kernel whose items each take several threads, such as the sequences of a dynamic
/// program. A back end calls `kernel(item, team)` for each of `kernel.items()`. On a GPU the team
/// is a warp, all of whose threads make that call; on the CPU it is a SerialTeam.
template <class K>
concept PortableByTeam = requires(const K& kernel) {
  { kernel.items() * kernel.cycles() } -> std::integral;
};

/// A team of one thread. In any team, all threads must make the same calls of these functions.
struct SerialTeam {
  /// Calls `body(i)` once for each i below `count`. The whole team then sees what they wrote.
  template <class Body>
  void forEach(int64_t count, const Body& body) const {
    for (int64_t i = 0; i < count; ++i) body(i);
  }
  /// Σ `term(i)`
  template <class Term>
  auto sum(int64_t count, const Term& term) const {
    return sumOf({0, count}, term);
  }
  /// Ignores NaN.
  static float max(int64_t count, const float* x) {
    float peak = -INFINITY;
    for (int64_t i = 0; i < count; ++i) peak = x[i] > peak ? x[i] : peak;
    return peak;
  }
};

}  // namespace paddle::kernel
