#include "paddle/trainer/ModelDiff.h"

#include <fmt/ranges.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <map>

#include "paddle/machine/InferenceModel.h"

namespace paddle {
namespace {

using Difference = std::optional<std::string>;

/// Such as `layer 'top' (modified: active_type: "relu" -> "tanh")`.
template <class Message>
Difference diffMessages(std::string_view kind, const Message& trained, const Message& now) {
  std::string report;
  {
    google::protobuf::util::MessageDifferencer differencer;
    differencer.set_message_field_comparison(
        google::protobuf::util::MessageDifferencer::EQUIVALENT);
    differencer.ReportDifferencesToString(&report);
    if (differencer.Compare(trained, now)) return std::nullopt;
  }
  return fmt::format("{} '{}' has changed ({:.200})", kind, now.name(),
                     report.substr(0, report.find('\n')));
}

template <class Message>
Difference diffByName(std::string_view kind, const std::map<std::string, Message>& trained,
                      const std::map<std::string, Message>& now) {
  for (const auto& entry : trained) {
    if (!now.contains(entry.first)) return fmt::format("{} '{}' is gone", kind, entry.first);
  }
  for (const auto& [name, message] : now) {
    if (!trained.contains(name)) return fmt::format("{} '{}' is new", kind, name);
    if (Difference difference = diffMessages(kind, trained.at(name), message)) return difference;
  }
  return std::nullopt;
}

std::map<std::string, LayerConfig> comparableLayers(const ModelConfig& model) {
  std::map<std::string, LayerConfig> layers;
  for (LayerConfig layer : model.layers()) {
    layer.clear_source_line();
    layer.clear_device();
    // A convolution's type is named after the library of the device that the config ran for.
    if (layer.type().starts_with("cudnn_conv")) layer.mutable_type()->replace(0, 6, "ex");
    layers[layer.name()] = layer;
  }
  return layers;
}

std::map<std::string, SubModelConfig> comparableGroups(const ModelConfig& model) {
  std::map<std::string, SubModelConfig> groups;
  for (SubModelConfig group : model.sub_models()) {
    group.clear_evaluator_names();
    if (group.is_recurrent_layer_group()) groups[group.name()] = group;
  }
  return groups;
}

/// The key includes the position, since evaluators' state is saved by position.
std::map<std::string, EvaluatorConfig> comparableEvaluators(const ModelConfig& model) {
  std::map<std::string, EvaluatorConfig> evaluators;
  for (EvaluatorConfig evaluator : model.evaluators()) {
    evaluator.clear_result_file();
    evaluator.clear_target_scales();
    evaluators[fmt::format("{} (number {})", evaluator.name(), evaluators.size() + 1)] = evaluator;
  }
  return evaluators;
}

}  // namespace

Difference diffNetworks(const ModelConfig& trained, const ModelConfig& now) {
  if (Difference difference = diffByName("layer", comparableLayers(trained), comparableLayers(now)))
    return difference;
  if (Difference difference = diffByName("group", comparableGroups(trained), comparableGroups(now)))
    return difference;
  if (std::ranges::equal(trained.output_layer_names(), now.output_layer_names()))
    return std::nullopt;
  return fmt::format("the outputs were {} and are now {}", trained.output_layer_names(),
                     now.output_layer_names());
}

Difference diffTrainedLayers(const ModelConfig& trained, const ModelConfig& now) {
  const std::map<std::string, LayerConfig> layers = comparableLayers(now);
  const std::set<std::string> needed = layersBehindOutputs(trained);
  for (const auto& [name, layer] : comparableLayers(trained)) {
    if (!needed.contains(name) || !layers.contains(name)) continue;
    if (Difference difference = diffMessages("layer", layer, layers.at(name))) return difference;
  }
  return std::nullopt;
}

Difference diffEvaluators(const ModelConfig& trained, const ModelConfig& now) {
  return diffByName("evaluator", comparableEvaluators(trained), comparableEvaluators(now));
}

}  // namespace paddle
