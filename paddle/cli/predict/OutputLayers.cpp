#include "paddle/cli/predict/OutputLayers.h"

#include <algorithm>

#include "paddle/machine/InferenceModel.h"

namespace paddle {
namespace {

/// Null outside the recurrent groups.
SubModelConfig* groupOf(const std::string& layer, ModelConfig& model) {
  for (SubModelConfig& group : *model.mutable_sub_models()) {
    if (group.is_recurrent_layer_group() && std::ranges::count(group.layer_names(), layer) > 0)
      return &group;
  }
  return nullptr;
}

/// Links the layer out of each group that it is in. Returns its name outside them all.
std::string addOutLinks(std::string name, ModelConfig& model) {
  for (SubModelConfig* group = groupOf(name, model); group;) {
    LinkConfig& link = *group->add_out_links();
    link.set_layer_name(name);
    link.set_link_name(name += '@');
    LayerConfig& agent = *model.add_layers();
    agent.set_name(name);
    agent.set_type("gather_agent");
    group = groupOf(group->name(), model);
    if (group) group->add_layer_names(name);
  }
  return name;
}

/// Also if a recurrent group returns it.
bool isSoftmax(const std::string& name, const ModelConfig& model) {
  for (const SubModelConfig& group : model.sub_models()) {
    const auto link = std::ranges::find(group.out_links(), name, &LinkConfig::link_name);
    if (link != group.out_links().end()) return isSoftmax(link->layer_name(), model);
  }
  const auto layer = std::ranges::find(model.layers(), name, &LayerConfig::name);
  return layer != model.layers().end() && layer->active_type() == "softmax";
}

}  // namespace

std::vector<OutputLayer> selectOutputLayers(std::vector<std::string> layers, ModelConfig& model) {
  std::vector<std::string> outside;
  outside.reserve(layers.size());
  for (const std::string& name : layers) outside.push_back(addOutLinks(name, model));
  ModelConfig kept = inferenceModel(model, outside);
  keepBestResults(kept);
  if (layers.empty())
    layers.assign(kept.output_layer_names().begin(), kept.output_layer_names().end());

  std::vector<OutputLayer> outputLayers;
  outputLayers.reserve(layers.size());
  for (const std::string& name : layers) outputLayers.push_back({name, isSoftmax(name, model)});
  model = std::move(kept);
  return outputLayers;
}

}  // namespace paddle
