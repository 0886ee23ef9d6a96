#pragma once

#include <string>

#include <optional>
#include "paddle/backend/gpu/Gpu.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

struct GpuRequest {
  int threads = 1;
  int firstGpu = 0;
  /// If set, it replaces `firstGpu`: the ranks of a host take its GPUs in turn, and start again
  /// when they run out.
  std::optional<int> localRank;
  bool threadsMayShare = false;
  bool usesGraphs = true;
  size_t convolutionWorkspace = size_t{1} << 32;  // The limit in bytes, on each GPU.
  Precision precision = Precision::kFloat32;
};

/// The machine has no GPU, as opposed to one that cannot be used.
class NoGpu : public Error {
 public:
  using Error::Error;
};

/// Thread i takes GPU `firstGpu` + i, or if threads may share, that modulo the number of GPUs.
struct Gpus {
  Workers::Devices devices;
  std::unique_ptr<Interconnect> interconnect;  // Null with one GPU.
  std::string description;
};

/// Loads the back end: the library that $PADDLE_GPU_BACKEND names, or else CUDA's. If the request
/// cannot be met, throws an Error that says why.
Gpus openGpus(const GpuRequest& request);

}  // namespace paddle
