#pragma once

#include "paddle/base/Error.h"
#include "paddle/machine/GradientMachine.h"

// The error for a NaN or an infinity. `when` is such as "in pass 2, batch 7".

namespace paddle {

[[noreturn]] inline void failDiverged(std::string_view when, std::string_view what) {
  fail("the run has diverged {}: {} is not finite. A lower learning_rate or clipping may help",
       when, what);
}

/// Runs the batch again with the same `key`, to name the first layer whose output is not finite.
[[noreturn]] inline void failDiverged(std::string_view when, const GradientMachine& machine,
                                      const Batch& batch, RandomKey key) {
  const std::string layer = machine.firstNonFiniteLayer(batch, key);
  failDiverged(when, layer.empty() ? "the cost" : "a value in " + layer);
}

}  // namespace paddle
