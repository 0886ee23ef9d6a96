#pragma once

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/base/ParallelFor.h"

namespace paddle::cpu {

/// Specialized for each kernel, in the file that is named like the kernel's header.
template <class K>
void run(const K& kernel);

// Rough costs for `parallelFor`, in cycles for each element.
inline constexpr double kCopyCycles = 0.5;  // A pass that is bound by memory.
inline constexpr double kExpCycles = 2;     // One with a transcendental function.

}  // namespace paddle::cpu

/// Defines `run` for a kernel as a call of `function`, dispatched to the best instruction set that
/// the processor has.
#define PADDLE_CPU_KERNEL(Name, function) \
  HWY_EXPORT(function);                   \
  template <>                             \
  void run(const kernel::Name& work) {    \
    HWY_DYNAMIC_DISPATCH(function)(work); \
  }

/// The same for `function(kernel, Range)`, which computes a range of `count` independent items of
/// about `cyclesEach`. Both are expressions in the kernel, `k`.
#define PADDLE_CPU_PARALLEL_KERNEL(Name, function, count, cyclesEach) \
  HWY_EXPORT(function);                                               \
  template <>                                                         \
  void run(const kernel::Name& k) {                                   \
    parallelFor(count, cyclesEach, [&](Range items) {                 \
      HWY_DYNAMIC_DISPATCH(function)(k, items);                       \
    });                                                               \
  }
