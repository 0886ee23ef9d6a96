#pragma once

#include "paddle/base/Error.h"

namespace paddle {

[[noreturn]] inline void failDiverged(std::string_view when, std::string_view what) {
  fail("the run has diverged {}: {} is not finite. A lower learning_rate or clipping may help",
       when, what);
}

}  // namespace paddle
