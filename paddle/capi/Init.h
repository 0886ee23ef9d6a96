#pragma once

#include "paddle/tensor/Workers.h"

namespace paddle::capi {

/// The threads and devices of one machine, as `paddle_init` asked for them.
std::unique_ptr<Workers> newWorkers();

}  // namespace paddle::capi
