#pragma once

#include <string>
#include <vector>

#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

/// What the training config knows about one output of a prediction.
struct OutputLayer {
  std::string layer;
  bool isSoftmax = false;
};

/// Prunes the model to these layers, or by default to its predictions. A layer inside a
/// recurrent group gives the sequence of its steps, and a beam search its best result.
std::vector<OutputLayer> selectOutputLayers(std::vector<std::string> layers, ModelConfig& model);

}  // namespace paddle
