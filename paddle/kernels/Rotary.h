#pragma once

#include "paddle/kernels/KernelTraits.h"

namespace paddle::kernel {

/// Rotary position embedding (Su et al., 2021). In each head of width d, columns i and i + d/2 are
/// turned by the angle of the row's position: (a, b) → (a · cos − b · sin, b · cos + a · sin).
struct Rotary {
  ConstMatrix x;
  const int32_t* positions = nullptr;
  ConstMatrix table;       // A row for each position: d/2 cosines, and then d/2 sines.
  bool turnsBack = false;  // This gives the gradient.
  OutputView y;
};

using RotaryKernels = List<Rotary>;

}  // namespace paddle::kernel
