#include "paddle/cli/predict/PredictionInput.h"

#include "paddle/base/Error.h"
#include "paddle/data/FileList.h"

namespace paddle {
namespace {

void setKey(const std::string& key, DataConfig& data) {
  if (data.type() == "py2") return data.mutable_prediction()->set_key(key);
  if (data.has_images()) fail("an image's record always names its file, so remove --key");
  if (!data.has_table()) fail("--key needs a table or a provider, not '{}' data", data.type());
  data.mutable_table()->set_key(key);
}

}  // namespace

const DataConfig& readPredictionInput(const Options::Prediction& prediction,
                                      TrainerConfig& config) {
  if (!config.has_test_data_config() && (!config.has_data_config() || prediction.input.empty())) {
    fail("the config has no test data{}", config.has_data_config()
                                              ? "; give --input=FILE"
                                              : " or training data, to show how input is read");
  }
  if (!config.has_test_data_config()) *config.mutable_test_data_config() = config.data_config();
  DataConfig& data = *config.mutable_test_data_config();
  data.set_for_test(true);
  data.clear_usage_ratio();
  if (!prediction.input.empty()) overrideInput(prediction.input, data);
  if (!prediction.key.empty()) setKey(prediction.key, data);
  if (data.has_table()) data.mutable_table()->clear_cache();
  *data.mutable_prediction()->mutable_training_inputs() = config.model_config().input_layer_names();
  return data;
}

}  // namespace paddle
