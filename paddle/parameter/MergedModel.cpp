#include "paddle/parameter/MergedModel.h"

#include <limits>

#include "paddle/proto/TrainerConfig.pb.h"
#include "paddle/utils/Error.h"

namespace paddle {

std::optional<ModelConfig> parseModelConfig(std::span<const char> bytes) {
  if (bytes.empty() || bytes.size() > std::numeric_limits<int>::max()) return std::nullopt;
  const auto parses = [&](google::protobuf::Message& message) {
    return message.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
           message.IsInitialized();
  };
  if (TrainerConfig whole; parses(whole) && whole.has_model_config()) return whole.model_config();
  if (ModelConfig model; parses(model)) return model;
  return std::nullopt;
}

std::optional<ModelConfig> readMergedConfig(File& file) {
  uint64_t configBytes = 0;
  if (file.bytesLeft() < sizeof(configBytes)) return std::nullopt;
  file.read(std::span(&configBytes, 1));
  if (configBytes == 0 || configBytes > file.bytesLeft()) return std::nullopt;
  std::vector<char> bytes(configBytes);
  file.read(std::span(bytes));
  std::optional<ModelConfig> model = parseModelConfig(bytes);
  if (!model) return std::nullopt;

  uint64_t valuesLeft = file.bytesLeft() / sizeof(float);
  for (const ParameterConfig& parameter : model->parameters()) {
    if (parameter.size() > valuesLeft) {
      fail("{} is cut short: parameter '{}' has {} values, but at most {} are left for it",
           file.path().string(), parameter.name(), parameter.size(), valuesLeft);
    }
    valuesLeft -= parameter.size();
  }
  return model;
}

}  // namespace paddle
