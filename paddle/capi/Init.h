#pragma once

#include "paddle/tensor/Workers.h"

namespace paddle::capi {

/// The threads and devices of one machine, as `paddle_init` asked for them. A machine that is one
/// of many, each for a thread of the caller's, by default has one thread for each replica.
std::unique_ptr<Workers> newWorkers(bool isOneOfMany = false);

}  // namespace paddle::capi
