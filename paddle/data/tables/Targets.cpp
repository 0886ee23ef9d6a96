#include "paddle/data/tables/Targets.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "paddle/base/Error.h"
#include "paddle/base/Reachable.h"

namespace paddle {
namespace {

using NameSet = std::set<std::string>;

constexpr int kAfterFeatures = -1;  // The label is the first input without a parameter.

struct CostType {
  int label = 1;                             // Predictions come before it, and weights after.
  std::optional<TableInput::Kind> predicts;  // The kind of label that input 0 estimates.
  bool scoresUnseen = false;
};

const std::map<std::string, CostType> kCostTypes = {
    {"multi-class-cross-entropy", {1, TableInput::CLASS, true}},
    {"multi_class_cross_entropy_with_selfnorm", {1, TableInput::CLASS, true}},
    {"multi_binary_label_cross_entropy", {1, TableInput::CLASS}},
    {"square_error", {1, TableInput::NUMBERS}},
    {"smooth_l1", {1, TableInput::NUMBERS}},
    {"huber_regression", {1, TableInput::NUMBERS}},
    {"soft_binary_class_cross_entropy", {1, TableInput::CLASS}},
    {"huber_classification", {}},
    {"huber", {}},
    {"lambda_cost", {}},
    {"crf", {}},
    {"auc-validation", {}},
    {"pnpair-validation", {}},
    {"rank-cost", {2}},
    {"hsigmoid", {kAfterFeatures}},
    {"nce", {kAfterFeatures}}};

const NameSet kEvaluatorsOfUnseen = {"classification_error", "precision_recall", "last-column-auc",
                                     "group-auc", "calibration"};

const std::map<std::string, TableInput::Kind> kEvaluatedKinds = {
    {"classification_error", TableInput::CLASS}, {"regression", TableInput::NUMBERS}};

/// Which layers the costs and evaluators use as labels, and which as predictions.
class LayerUses {
 public:
  explicit LayerUses(const ModelConfig& model) {
    for (const LayerConfig& layer : model.layers()) add(layer);
    for (const EvaluatorConfig& evaluator : model.evaluators()) {
      for (const std::string& input : evaluator.input_layers()) {
        if (!kEvaluatorsOfUnseen.contains(evaluator.type())) needsSeenClass_.insert(input);
      }
      if (evaluator.input_layers_size() < 2) continue;
      evaluated_.insert(evaluator.input_layers(1));
      // An ensemble's prediction may be the input of no cost.
      if (const auto kind = kEvaluatedKinds.find(evaluator.type()); kind != kEvaluatedKinds.end())
        predictors_[{evaluator.input_layers(1), kind->second}].push_back(evaluator.input_layers(0));
    }
    for (const SubModelConfig& group : model.sub_models()) add(group);
    behindLabels_ = reachableFrom(labels_, sources_);
    behindPredictions_ = reachableFrom(predictions_, sources_);
  }

  bool hasCosts() const { return !labels_.empty(); }

  void describe(InputSchema& input, bool unscalesNumbers) const {
    const std::string& name = input.declared().layer();
    const TableInput::Kind kind = input.declared().kind();
    const bool isLabel = behindLabels_.contains(name);
    const bool isFeature = behindPredictions_.contains(name);
    const bool hasClasses = kind == TableInput::CLASS || kind == TableInput::CLASSES;
    input.set_is_target(hasClasses ? isLabel || (evaluated_.contains(name) && !isFeature)
                                   : input.declared().as_target() ||
                                         (kind == TableInput::NUMBERS && isLabel && !isFeature));
    input.set_scores_unseen(kind == TableInput::CLASS && !needsSeenClass_.contains(name));

    input.clear_predicted_by();
    const bool hasNamedIds =
        hasClasses || (kind == TableInput::WORD_SEQUENCE && !input.vocabulary().empty());
    const auto found = predictors_.find({name, hasNamedIds ? TableInput::CLASS : kind});
    if (found == predictors_.end() || (kind == TableInput::NUMBERS && !unscalesNumbers)) return;
    for (const std::string& layer : reachableFrom(found->second, aliases_))
      input.add_predicted_by(layer);
  }

 private:
  void add(const LayerConfig& layer) {
    const auto nameOf = [&](int i) -> const auto& { return layer.inputs(i).input_layer_name(); };
    const auto cost = kCostTypes.find(layer.type());
    const bool isCost = cost != kCostTypes.end();
    for (int i = 0; i < layer.inputs_size(); ++i) {
      sources_.emplace(layer.name(), nameOf(i));
      if (!isCost || !cost->second.scoresUnseen) needsSeenClass_.insert(nameOf(i));
    }
    if (layer.type() == "maxid" && layer.inputs_size() == 1)
      aliases_.emplace(nameOf(0), layer.name());
    if (!isCost) return;

    int label = cost->second.label;
    if (label == kAfterFeatures) {
      label = 0;
      while (label < layer.inputs_size() && layer.inputs(label).has_input_parameter_name()) ++label;
    }
    if (label >= layer.inputs_size()) return;
    labels_.push_back(nameOf(label));
    for (int i = 0; i < label; ++i) predictions_.push_back(nameOf(i));
    if (cost->second.predicts)
      predictors_[{nameOf(label), *cost->second.predicts}].push_back(nameOf(0));
  }

  void add(const SubModelConfig& group) {
    const auto link = [&](const std::string& reader, const std::string& source) {
      sources_.emplace(reader, source);
      needsSeenClass_.insert(source);
    };
    for (const LinkConfig& in : group.in_links()) link(in.link_name(), in.layer_name());
    for (const LinkConfig& out : group.out_links()) {
      link(out.link_name(), out.layer_name());
      aliases_.emplace(out.link_name(), out.layer_name());
    }
    for (const MemoryConfig& memory : group.memories()) {
      link(memory.link_name(), memory.layer_name());
      if (memory.has_boot_layer_name()) link(memory.link_name(), memory.boot_layer_name());
    }
  }

  NameEdges sources_;  // From a layer to those that it reads.
  NameEdges aliases_;  // From a prediction to the layers that hold it in another form.
  std::vector<std::string> labels_;
  std::vector<std::string> predictions_;
  std::map<std::pair<std::string, TableInput::Kind>, std::vector<std::string>> predictors_;
  NameSet evaluated_;
  NameSet needsSeenClass_;
  NameSet behindLabels_;
  NameSet behindPredictions_;
};

/// Only a standardized target is scaled back, and only where it is known what predicts it.
void requirePredictor(const InputSchema& input, const ModelConfig& model) {
  const TableInput& declared = input.declared();
  if (!input.predicted_by().empty() && input.is_target() &&
      (declared.scale() != TableInput::UNSCALED || input.size() != input.positions_size()) &&
      declared.kind() == TableInput::NUMBERS) {
    fail(
        "data layer '{}' is a target, whose predictions could not be turned back from its scale, "
        "bins or flags; use as_target",
        declared.layer());
  }
  if (!declared.as_target() || !input.predicted_by().empty() || !LayerUses(model).hasCosts())
    return;
  fail(
      "data layer '{}' is an as_target, but no layer is known to predict it, so nothing could be "
      "scaled back. Make it the label of a regression cost or of a regression_evaluator",
      declared.layer());
}

/// Each class that has rows gets the same total weight, and the mean weight of a row is 1.
void balanceClasses(const InputSchema& input, ModelConfig& model) {
  const auto& counts = input.class_counts();
  const auto rows = static_cast<double>(std::accumulate(counts.begin(), counts.end(), int64_t{0}));
  const auto classes = static_cast<double>(counts.size() - std::ranges::count(counts, 0));
  std::vector<float> weights(input.size(), 1);
  for (int id = 0; id < counts.size(); ++id) {
    if (counts[id] > 0) weights[id] = static_cast<float>(rows / classes / counts[id]);
  }
  for (LayerConfig& layer : *model.mutable_layers()) {
    if (layer.type() == "multi-class-cross-entropy" && layer.inputs_size() > 1 &&
        layer.inputs(1).input_layer_name() == input.declared().layer())
      layer.mutable_class_weights()->Assign(weights.begin(), weights.end());
  }
}

}  // namespace

void findTargets(const ModelConfig& model, TableSchema& schema) {
  const LayerUses uses(model);
  if (!uses.hasCosts()) return;
  for (InputSchema& input : *schema.mutable_inputs())
    uses.describe(input, !schema.version1_rules() || input.declared().as_target());
}

void guessTargets(TableSchema& schema) {
  std::vector<InputSchema*> numbers;
  std::vector<InputSchema*> labels;
  for (InputSchema& input : *schema.mutable_inputs()) {
    const TableInput::Kind kind = input.declared().kind();
    if (input.declared().as_target()) numbers.push_back(&input);
    if (kind == TableInput::CLASS || kind == TableInput::CLASSES) labels.push_back(&input);
  }
  for (InputSchema* input : numbers) input->set_is_target(true);
  if (numbers.empty() && labels.size() == 1) labels[0]->set_is_target(true);
}

void applyTargets(const TableSchema& schema, ModelConfig& model) {
  for (const InputSchema& input : schema.inputs()) {
    const std::string& name = input.declared().layer();
    if (std::ranges::count(model.input_layer_names(), name) == 0) continue;
    requirePredictor(input, model);
    for (EvaluatorConfig& evaluator : *model.mutable_evaluators()) {
      if (evaluator.type() != "regression" || evaluator.input_layers_size() < 2 ||
          evaluator.input_layers(1) != name)
        continue;
      const std::vector<double> scales = targetScales(input);
      evaluator.mutable_target_scales()->Assign(scales.begin(), scales.end());
    }
    if (input.declared().balance()) balanceClasses(input, model);
  }
}

std::vector<double> targetScales(const InputSchema& input) {
  std::vector<double> scales;
  if (!input.declared().standardize()) return scales;
  for (const double deviation : input.deviations()) scales.push_back(deviation > 0 ? deviation : 1);
  return scales;
}

const InputSchema* generatedWords(const TableSchema& schema, const ModelConfig& model,
                                  const std::string& layer) {
  const auto find = [&](const std::string& name) -> const LayerConfig* {
    const auto found = std::ranges::find(model.layers(), name, &LayerConfig::name);
    return found == model.layers().end() ? nullptr : &*found;
  };
  std::vector<const InputSchema*> labels;
  for (const SubModelConfig& group : model.sub_models()) {
    if (!group.has_generator() || group.out_links().empty() ||
        group.out_links(0).link_name() != layer)
      continue;
    const LayerConfig* choice = find(group.out_links(0).layer_name());
    const LayerConfig* scores =
        choice && choice->inputs_size() == 1 ? find(choice->inputs(0).input_layer_name()) : nullptr;
    for (const InputSchema& input : schema.inputs()) {
      if (scores && input.declared().adds_end() && std::cmp_equal(input.size(), scores->size()) &&
          std::ranges::count(model.input_layer_names(), input.declared().layer()) == 0)
        labels.push_back(&input);
    }
  }
  return labels.size() == 1 ? labels[0] : nullptr;
}

const InputSchema* targetOf(const TableSchema& schema, const std::string& layer) {
  for (const InputSchema& input : schema.inputs()) {
    if (std::ranges::count(input.predicted_by(), layer) > 0) return &input;
  }
  return nullptr;
}

}  // namespace paddle
