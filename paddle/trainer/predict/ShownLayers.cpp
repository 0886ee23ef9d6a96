#include "paddle/trainer/predict/ShownLayers.h"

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
std::string linkedOut(std::string name, ModelConfig& model) {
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

Shown shownLayer(const std::string& name, const ModelConfig& model) {
  const LayerConfig& layer = *std::ranges::find(model.layers(), name, &LayerConfig::name);
  Shown shown{.layer = name, .isSoftmax = layer.active_type() == "softmax"};
  const bool picksId = layer.type() == "maxid" && layer.inputs_size() == 1;
  const std::string& scores = picksId ? layer.inputs(0).input_layer_name() : name;
  for (const LayerConfig& cost : model.layers()) {
    if (cost.type().starts_with("multi") && cost.inputs_size() > 1 &&
        cost.inputs(0).input_layer_name() == scores) {
      shown.labelLayer = cost.inputs(1).input_layer_name();
    }
  }
  return shown;
}

}  // namespace

std::vector<Shown> keepShownLayers(std::vector<std::string> layers, ModelConfig& model) {
  std::vector<std::string> outside;
  outside.reserve(layers.size());
  for (const std::string& name : layers) outside.push_back(linkedOut(name, model));
  ModelConfig kept = inferenceModel(model, outside);
  for (SubModelConfig& group : *kept.mutable_sub_models()) {
    if (group.has_generator()) group.mutable_generator()->set_num_results_per_sample(1);
  }
  if (layers.empty())
    layers.assign(kept.output_layer_names().begin(), kept.output_layer_names().end());

  std::vector<Shown> shown;
  shown.reserve(layers.size());
  for (const std::string& name : layers) shown.push_back(shownLayer(name, model));
  model = std::move(kept);
  return shown;
}

}  // namespace paddle
