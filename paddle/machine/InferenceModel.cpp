#include "paddle/machine/InferenceModel.h"

#include <algorithm>
#include <map>
#include <set>

#include "paddle/base/Error.h"
#include "paddle/base/Reachable.h"
#include "paddle/base/Text.h"

namespace paddle {
namespace {

using LayerNames = std::vector<std::string>;

/// For each type of cost, how many of its first inputs are predictions.
const std::map<std::string, int> kPredictionCounts = {
    {"multi-class-cross-entropy", 1},
    {"multi_class_cross_entropy_with_selfnorm", 1},
    {"multi_binary_label_cross_entropy", 1},
    {"soft_binary_class_cross_entropy", 1},
    {"square_error", 1},
    {"smooth_l1", 1},
    {"huber_regression", 1},
    {"huber_classification", 1},
    {"huber", 1},
    {"sum_cost", 1},
    {"lambda_cost", 1},
    {"ctc", 1},
    {"warp_ctc", 1},
    {"auc-validation", 1},
    {"pnpair-validation", 1},
    {"rank-cost", 2},
    {"hsigmoid", 0},
    {"nce", 0},
    {"cross_entropy_over_beam", 0},
    {"multibox_loss", 0}};

/// Edges from each layer to those that it depends on.
NameEdges dependencies(const ModelConfig& model) {
  NameEdges needs;
  for (const LayerConfig& layer : model.layers()) {
    for (const LayerInputConfig& input : layer.inputs())
      needs.emplace(layer.name(), input.input_layer_name());
  }
  for (const SubModelConfig& group : model.sub_models()) {
    if (!group.is_recurrent_layer_group()) continue;
    for (const std::string& name : group.layer_names()) {
      needs.emplace(name, group.name());
      if (group.has_generator()) needs.emplace(group.name(), name);
    }
    for (const auto* links : {&group.in_links(), &group.out_links()}) {
      for (const LinkConfig& link : *links) needs.emplace(link.link_name(), link.layer_name());
    }
    for (const MemoryConfig& memory : group.memories()) {
      needs.emplace(memory.link_name(), memory.layer_name());
      if (memory.has_boot_layer_name()) needs.emplace(memory.link_name(), memory.boot_layer_name());
    }
    // The first input sets the number of steps, and a generator's first output is its choice.
    const auto& leading = group.has_generator() ? group.out_links() : group.in_links();
    if (!leading.empty()) needs.emplace(group.name(), leading[0].link_name());
  }
  return needs;
}

/// The costs, and whatever is computed from one.
std::set<std::string> costsIn(const ModelConfig& model) {
  NameEdges readers;
  for (const auto& [reader, source] : dependencies(model)) readers.emplace(source, reader);
  LayerNames costs;
  for (const LayerConfig& layer : model.layers()) {
    if (kPredictionCounts.contains(layer.type()) || layer.type() == "crf")
      costs.push_back(layer.name());
  }
  return reachableFrom(costs, readers);
}

/// Walks back from the model's outputs, through the costs, to the layers that hold predictions.
class PredictionFinder {
 public:
  explicit PredictionFinder(ModelConfig& model) : model_(model), costs_(costsIn(model)) {
    for (LayerConfig& layer : *model.mutable_layers()) layers_[layer.name()] = &layer;
    for (const std::string& name : model.output_layer_names()) visit(name);
  }

  const LayerNames& found() const { return found_; }

 private:
  void visit(const std::string& name) {
    if (!layers_.contains(name) || !seen_.insert(name).second) return;
    LayerConfig& layer = *layers_.at(name);
    // Configs output their labels for scripts. A generator's result is a data layer, but no input.
    if (std::ranges::count(model_.input_layer_names(), name) > 0) return;
    if (layer.type() == "crf") return decode(layer);
    if (!costs_.contains(name)) return found_.push_back(name);

    const auto count = kPredictionCounts.find(layer.type());
    for (int i = 0; i < layer.inputs_size(); ++i) {
      const std::string& input = layer.inputs(i).input_layer_name();
      if (count == kPredictionCounts.end() ? costs_.contains(input) : i < count->second)
        visit(input);
    }
    if (layer.type() != "multibox_loss") return;
    for (const LayerConfig& other : model_.layers()) {
      if (other.type() == "detection_output") visit(other.name());
    }
  }

  /// Takes the config's own decoder of the same weights, or else turns the cost into one.
  void decode(LayerConfig& crf) {
    for (const LayerConfig& other : model_.layers()) {
      if (other.type() == "crf_decoding" && !other.inputs().empty() && !crf.inputs().empty() &&
          other.inputs(0).SerializeAsString() == crf.inputs(0).SerializeAsString())
        return visit(other.name());
    }
    crf.set_type("crf_decoding");
    found_.push_back(crf.name());
  }

  const ModelConfig& model_;
  std::set<std::string> costs_;
  std::map<std::string, LayerConfig*> layers_;
  std::set<std::string> seen_;
  LayerNames found_;
};

void requireOuterLayers(const ModelConfig& model, const LayerNames& wanted) {
  LayerNames names;
  for (const LayerConfig& layer : model.layers()) names.push_back(layer.name());
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) == 0) {
      const std::string nearest = nearestWord(name, names);
      fail("the config has no layer '{}'{}", name,
           nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest));
    }
    for (const SubModelConfig& group : model.sub_models()) {
      if (group.is_recurrent_layer_group() && std::ranges::count(group.layer_names(), name) > 0)
        fail("layer '{}' is inside a recurrent group; have the step function return it", name);
    }
  }
}

void keepOnly(const std::set<std::string>& needed, ModelConfig& model) {
  const auto filter = [&](auto* items, auto nameOf) {
    const auto isUnneeded = [&](const auto& x) { return !needed.contains(std::invoke(nameOf, x)); };
    items->erase(std::remove_if(items->begin(), items->end(), isUnneeded), items->end());
  };
  filter(model.mutable_layers(), &LayerConfig::name);
  filter(model.mutable_input_layer_names(), std::identity());
  model.clear_evaluators();
  for (SubModelConfig& group : *model.mutable_sub_models()) {
    filter(group.mutable_layer_names(), std::identity());
    filter(group.mutable_in_links(), &LinkConfig::link_name);
    filter(group.mutable_out_links(), &LinkConfig::link_name);
    filter(group.mutable_memories(), &MemoryConfig::link_name);
    group.clear_evaluator_names();
  }
}

void dropUnusedParameters(ModelConfig& model) {
  std::set<std::string> used;
  for (const LayerConfig& layer : model.layers()) {
    used.insert(layer.bias_parameter_name());
    for (const LayerInputConfig& input : layer.inputs()) used.insert(input.input_parameter_name());
  }
  for (const SubModelConfig& group : model.sub_models()) {
    for (const MemoryConfig& memory : group.memories())
      used.insert(memory.boot_bias_parameter_name());
  }
  auto& parameters = *model.mutable_parameters();
  const auto isUnused = [&](const ParameterConfig& each) { return !used.contains(each.name()); };
  parameters.erase(std::remove_if(parameters.begin(), parameters.end(), isUnused),
                   parameters.end());
}

}  // namespace

ModelConfig inferenceModel(ModelConfig model, std::vector<std::string> layers) {
  requireOuterLayers(model, layers);
  if (layers.empty()) layers = PredictionFinder(model).found();
  if (layers.empty())
    fail("the config's costs judge no layer that holds a prediction; name one with --layer");
  // With a label, a decoder gives its errors instead of its path.
  for (LayerConfig& layer : *model.mutable_layers()) {
    if (layer.type() == "crf_decoding" && layer.inputs_size() > 1)
      layer.mutable_inputs()->DeleteSubrange(1, layer.inputs_size() - 1);
  }
  keepOnly(reachableFrom(layers, dependencies(model)), model);
  dropUnusedParameters(model);
  model.mutable_output_layer_names()->Assign(layers.begin(), layers.end());
  return model;
}

void keepBestResults(ModelConfig& model) {
  for (SubModelConfig& group : *model.mutable_sub_models()) {
    if (group.has_generator()) group.mutable_generator()->set_num_results_per_sample(1);
  }
}

std::set<std::string> layersBehindOutputs(const ModelConfig& model) {
  const auto& outputs = model.output_layer_names();
  return reachableFrom({outputs.begin(), outputs.end()}, dependencies(model));
}

}  // namespace paddle
