#pragma once

#include <string>
#include <vector>

#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

/// What the training config knows about one output of a prediction.
struct Shown {
  std::string layer;
  bool isSoftmax = false;
};

/// Cuts the model down to these layers, or by default to its predictions. A layer inside a
/// recurrent group gives the sequence of its steps, and a beam search its best result.
std::vector<Shown> keepShownLayers(std::vector<std::string> layers, ModelConfig& model);

}  // namespace paddle
