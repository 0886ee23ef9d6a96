#pragma once

#include <set>
#include <string>
#include <vector>

#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

/// Prunes a training model for inference. The result has no evaluators, and only the layers, inputs
/// and parameters that `layers` need, which become its outputs. To read data that still has the
/// labels, put the original `input_layer_names` back.
///
/// If `layers` is empty they are the model's own outputs, with each cost replaced by its prediction
/// input. That of a CRF is its Viterbi path, and that of a multibox loss the detections.
ModelConfig inferenceModel(ModelConfig model, std::vector<std::string> layers);

/// The outputs, and all layers that they are computed from.
std::set<std::string> layersBehindOutputs(const ModelConfig& model);

/// Has each beam search give its best result, and not an n-best list.
void keepBestResults(ModelConfig& model);

}  // namespace paddle
