#include "paddle/parameter/MergedModel.h"

#include <cstring>
#include <limits>

#include "paddle/parameter/ParameterFile.h"
#include "paddle/proto/MergedModel.pb.h"

namespace paddle {
namespace {

constexpr uint32_t kMergedModelVersion = 2;
constexpr const char* kMergedName = "the merged model";

/// Copies an allowlist of fields, so that a field added to the config later does not leak.
TrainerConfig forServing(const TrainerConfig& whole) {
  TrainerConfig config;
  *config.mutable_opt_config() = whole.opt_config();  // v1's readers require it.
  if (whole.has_table_schema()) {
    config.mutable_table_schema()->set_version(whole.table_schema().version());
    *config.mutable_table_schema()->mutable_inputs() = whole.table_schema().inputs();
    *config.mutable_table_schema()->mutable_dialect() = whole.table_schema().dialect();
    config.mutable_table_schema()->set_version1_rules(whole.table_schema().version1_rules());
  }
  ModelConfig& model = *config.mutable_model_config() = whole.model_config();
  model.clear_evaluators();
  for (SubModelConfig& group : *model.mutable_sub_models()) group.clear_evaluator_names();
  for (LayerConfig& layer : *model.mutable_layers()) layer.clear_source_line();
  // A pretrained model's source may be a folder, and its files may name others.
  for (PretrainedModel& pretrained : *model.mutable_pretrained()) {
    pretrained.clear_source();
    pretrained.clear_files();
  }
  if (!config.has_table_schema()) return config;
  for (InputSchema& input : *config.mutable_table_schema()->mutable_inputs())
    input.mutable_declared()->clear_tokenizer();
  return config;
}

// Concatenated protobuf messages parse as one. The version comes first and the checksum last, so
// that if either is damaged or lost, the other shows it.
void writeWithChecksum(File& file, const std::string& config, const Parameters& parameters,
                       uint64_t checksum) {
  MergedModelFields first;
  MergedModelFields last;
  first.set_version(kMergedModelVersion);
  last.set_checksum(checksum);
  const std::string message = first.SerializeAsString() + config + last.SerializeAsString();
  const uint64_t messageBytes = message.size();
  file.write(std::span(&messageBytes, 1));
  file.write(message);
  for (const Parameter& parameter : parameters) writeValues(file, parameter);
}

/// The size of the float32 parameters with their headers. Fails if it exceeds `available`.
size_t bytesOfParameters(const ModelConfig& model, size_t available) {
  size_t total = 0;
  for (const ParameterConfig& parameter : model.parameters()) {
    total += kParameterHeaderBytes;
    const size_t valuesLeft = (available - std::min(total, available)) / sizeof(float);
    if (total > available || parameter.size() > valuesLeft) {
      fail("{} is cut short: parameter '{}' has {} values, but at most {} are left for it",
           kMergedName, parameter.name(), parameter.size(), valuesLeft);
    }
    total += parameter.size() * sizeof(float);
  }
  return total;
}

/// `head` is the config with its length before it.
void verifyMerged(const MergedModelFields& fields, std::string_view head, std::string_view values) {
  if (fields.version() > kMergedModelVersion) {
    fail("{} has format version {}, and this release reads up to {}", kMergedName, fields.version(),
         kMergedModelVersion);
  }
  constexpr size_t kChecksumBytes = sizeof(uint64_t);
  Checksum checksum;
  checksum.add(head.substr(0, head.size() - kChecksumBytes));
  checksum.add(std::string(kChecksumBytes, '\0'));
  checksum.add(values);
  if (!fields.has_checksum() || fields.checksum() != checksum.value())
    fail("{} is damaged: it fails its checksum; copy or merge it again", kMergedName);
}

}  // namespace

TableSource tableFormatOf(const TrainerConfig& config) {
  const DataConfig& test = config.test_data_config();
  const TableSource& source = (test.has_table() ? test : config.data_config()).table();
  TableSource format;
  format.set_format(source.format());
  for (const TableInput& input : source.inputs())
    *format.add_inputs()->mutable_columns() = input.columns();
  if (source.has_header()) format.set_header(source.header());
  if (source.has_separator()) format.set_separator(source.separator());
  if (source.has_decimal()) format.set_decimal(source.decimal());
  if (source.has_encoding()) format.set_encoding(source.encoding());
  return format;
}

void writeMergedModel(File& file, const TrainerConfig& config, const Parameters& parameters) {
  MergedModelFields fields;
  if (config.has_table_schema()) *fields.mutable_table_format() = tableFormatOf(config);
  const std::string served = forServing(config).SerializeAsString() + fields.SerializeAsString();
  // The checksum precedes the values and a pipe cannot seek, so a dry run computes it.
  File dryRun = File::append("/dev/null");
  writeWithChecksum(dryRun, served, parameters, 0);
  writeWithChecksum(file, served, parameters, dryRun.checksum());
}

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

std::optional<MergedModel> openMergedModel(std::span<const char> bytes) {
  uint64_t configBytes = 0;
  if (bytes.size() < sizeof(configBytes)) return std::nullopt;
  std::memcpy(&configBytes, bytes.data(), sizeof(configBytes));
  if (configBytes > bytes.size() - sizeof(configBytes)) return std::nullopt;
  const std::span config = bytes.subspan(sizeof(configBytes), configBytes);
  std::optional<ModelConfig> model = parseModelConfig(config);
  MergedModelFields fields;
  if (!model || !fields.ParseFromArray(config.data(), static_cast<int>(config.size())))
    return std::nullopt;

  const std::string_view head(bytes.data(), sizeof(configBytes) + configBytes);
  const std::span rest = bytes.subspan(head.size());
  const std::string_view values(rest.data(), bytesOfParameters(*model, rest.size()));
  if (fields.has_version() || fields.has_checksum()) verifyMerged(fields, head, values);
  MergedModel merged{.values = File::inMemory(kMergedName, bytes)};
  if (!merged.config.ParsePartialFromArray(config.data(), static_cast<int>(config.size())))
    merged.config.Clear();
  *merged.config.mutable_model_config() = std::move(*model);
  if (fields.has_table_format())
    *merged.config.mutable_test_data_config()->mutable_table() = fields.table_format();
  merged.values.skip(head.size());
  return merged;
}

}  // namespace paddle
