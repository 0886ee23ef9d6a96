#pragma once

#include "paddle/backend/cuda/CudaGpu.h"

namespace paddle::cuda {

/// NCCL is loaded only here, so that a single GPU does not need it.
std::unique_ptr<Interconnect> connectWithNccl(std::vector<std::shared_ptr<CudaGpu>> gpus);
/// Joins the current GPU to those of the other ranks.
AllReduce connectRanksWithNccl(const GpuRanks& ranks);

}  // namespace paddle::cuda
