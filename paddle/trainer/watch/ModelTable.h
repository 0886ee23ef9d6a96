#pragma once

#include <span>

#include "paddle/parameter/Parameter.h"
#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {

/// The lines of a table of layers with their shapes, parameters and memory, and the totals. Memory
/// is that of the buffers which the parameters have by now. Layers beyond `mostLayers` are left out
/// of the middle.
std::vector<std::string> modelTable(const ModelConfig& model, const Parameters& parameters,
                                    std::span<const TensorType> slots,
                                    size_t mostLayers = SIZE_MAX);

}  // namespace paddle
