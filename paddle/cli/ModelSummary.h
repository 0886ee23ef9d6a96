#pragma once

#include <span>

#include "paddle/parameter/Parameter.h"
#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {

/// The lines of a model summary: each layer's shape, parameter count and memory, and the totals.
/// Memory counts the buffers that the parameters have now, with the optimizer's state. Layers
/// beyond `maxLayers` are left out of the middle.
std::vector<std::string> modelSummary(const ModelConfig& model, const Parameters& parameters,
                                      std::span<const TensorType> slots,
                                      size_t maxLayers = SIZE_MAX);

}  // namespace paddle
