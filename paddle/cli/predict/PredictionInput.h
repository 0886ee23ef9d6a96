#pragma once

#include "paddle/proto/TrainerConfig.pb.h"
#include "paddle/trainer/Options.h"

namespace paddle {

/// Makes --input and --key the config's test data, and returns that. The config must still have all
/// the inputs of training.
const DataConfig& readPredictionInput(const Options::Prediction& prediction, TrainerConfig& config);

/// The other formats have all their slots in each sample.
inline bool canOmitInputs(const DataConfig& data) {
  return data.has_table() || data.has_images() || data.type() == "py2";
}

}  // namespace paddle
