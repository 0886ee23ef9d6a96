#pragma once

#include "paddle/tensor/Workers.h"
#include "paddle/trainer/Options.h"

namespace paddle {

/// The threads and devices that the options ask for. Without --use_gpu, those are GPUs if there
/// are enough that can be used, and the CPU otherwise. The choice is logged.
std::unique_ptr<Workers> chooseWorkers(const Options& options);

}  // namespace paddle
