#pragma once

#include "paddle/tensor/Workers.h"
#include "paddle/trainer/Options.h"

namespace paddle {

/// Opens the threads and devices that the options ask for, and logs which they are. Without
/// --use_gpu it takes GPUs if enough are usable, and the CPU otherwise.
std::unique_ptr<Workers> chooseWorkers(const Options& options);

}  // namespace paddle
