#pragma once

#include "paddle/backend/cpu/CpuDevice.h"

namespace paddle::cpu {

/// Specialized for each kernel, in the file that is named like the kernel's header.
template <class K>
void run(const K& kernel);

}  // namespace paddle::cpu

/// Defines `run` for a kernel as a call of `function`, dispatched to the best instruction set that
/// the processor has.
#define PADDLE_CPU_KERNEL(Name, function) \
  HWY_EXPORT(function);                   \
  template <>                             \
  void run(const kernel::Name& work) {    \
    HWY_DYNAMIC_DISPATCH(function)(work); \
  }
