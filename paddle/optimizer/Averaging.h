#pragma once

#include "paddle/parameter/Parameter.h"

// What happens to a parameter's sums now and then. The sweep itself adds each batch to SUM1.
// Each function does one thread's `share`.

namespace paddle::averaging {

/// Batches between calls of `fold`.
inline constexpr int64_t kFoldPeriod = 16384;

/// Moves SUM1 into SUM2, so that a new value is never rounded away against a long sum.
void fold(const Parameter& parameter, Device& device, Partition share);

/// Moves SUM1 and SUM2 into SUM3, in place of what it held.
void closeWindow(const Parameter& parameter, Device& device, Partition share);

/// Puts w aside in APPLY, and the mean of the `length` summed batches in its place.
void apply(const Parameter& parameter, int64_t length, Device& device, Partition share);
void restore(const Parameter& parameter, Device& device, Partition share);

}  // namespace paddle::averaging
