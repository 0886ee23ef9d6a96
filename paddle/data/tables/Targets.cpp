#include "paddle/data/tables/Targets.h"

#include <algorithm>
#include <map>
#include <set>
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
    {"soft_binary_class_cross_entropy", {}},
    {"huber_classification", {}},
    {"huber", {}},
    {"lambda_cost", {}},
    {"crf", {}},
    {"auc-validation", {}},
    {"pnpair-validation", {}},
    {"rank-cost", {2}},
    {"hsigmoid", {kAfterFeatures}},
    {"nce", {kAfterFeatures}}};

const NameSet kEvaluatorsOfUnseen = {"classification_error", "precision_recall", "last-column-auc"};

/// Which layers the costs and evaluators use as labels, and which as predictions.
class LayerUses {
 public:
  explicit LayerUses(const ModelConfig& model) {
    for (const LayerConfig& layer : model.layers()) add(layer);
    for (const EvaluatorConfig& evaluator : model.evaluators()) {
      for (const std::string& input : evaluator.input_layers()) {
        if (!kEvaluatorsOfUnseen.contains(evaluator.type())) needsSeenClass_.insert(input);
      }
      if (evaluator.input_layers_size() > 1) evaluated_.insert(evaluator.input_layers(1));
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
    input.set_is_target(kind == TableInput::CLASS
                            ? isLabel || (evaluated_.contains(name) && !isFeature)
                            : kind == TableInput::NUMBERS && isLabel && !isFeature);
    input.set_scores_unseen(kind == TableInput::CLASS && !needsSeenClass_.contains(name));

    input.clear_predicted_by();
    const auto found = predictors_.find({name, kind});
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

}  // namespace

void findTargets(const ModelConfig& model, TableSchema& schema) {
  const LayerUses uses(model);
  if (!uses.hasCosts()) return;
  for (InputSchema& input : *schema.mutable_inputs())
    uses.describe(input, !schema.version1_rules());
}

const InputSchema* targetOf(const TableSchema& schema, const std::string& layer) {
  for (const InputSchema& input : schema.inputs()) {
    if (std::ranges::count(input.predicted_by(), layer) > 0) return &input;
  }
  return nullptr;
}

}  // namespace paddle
