#pragma once

#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

/// Whether --parallel_nn keeps the layer on the CPU. Any other `device`, or none, is the thread's
/// GPU.
inline bool asksForHost(const LayerConfig& layer) {
  return layer.has_device() && layer.device() < 0;
}

}  // namespace paddle
