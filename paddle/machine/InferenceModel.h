#pragma once

#include <set>
#include <string>
#include <vector>

#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

/// A training model without its evaluators, and with only the layers, inputs and parameters that
/// `layers` need, which become its outputs. To read a source that still has the labels, put the
/// original `input_layer_names` back.
///
/// If `layers` is empty they are the model's own outputs, with each cost replaced by the prediction
/// that it judges. That of a CRF is its best path, and that of a multibox loss the detections.
ModelConfig inferenceModel(ModelConfig model, std::vector<std::string> layers);

/// The outputs, and all layers that they are computed from.
std::set<std::string> layersBehindOutputs(const ModelConfig& model);

}  // namespace paddle
