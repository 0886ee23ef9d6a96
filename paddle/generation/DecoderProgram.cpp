#include "paddle/generation/DecoderProgram.h"

#include <limits>
#include <set>

#include "paddle/generation/StepOps.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

/// What a value depends on. A node's outputs have the last of these that any input has.
enum class Dependence { kParameters, kOtherInputs, kIds };

bool readsEarlierSteps(const Node& node) {
  const std::string name = node.op->attributes().name;
  return name == "positions" || name == "rotary" || name == "attention";
}

/// Some such ops are never hoisted out of a loop, and so do not say it themselves.
bool treatsRowsAlone(const Node& node) {
  static const std::set<std::string> others{"identity",        "broadcast_rows",
                                            "batched_mat_vec", "batched_vec_mat",
                                            "outer_product",   "circular_convolution"};
  return node.op->hoisting() != Hoisting::kFixed || others.contains(node.op->attributes().name);
}

/// Divides a model's graph into the plans of a DecoderProgram.
class DecoderCompiler {
 public:
  DecoderCompiler(const Graph& whole, std::string idsLayer, KvCache& cache, DecoderProgram& program)
      : idsLayer_(std::move(idsLayer)),
        cache_(cache),
        program_(program),
        context_{.values = whole.values},
        step_{.values = whole.values},
        dependences_(whole.values.size(), Dependence::kParameters) {
    for (size_t id = 0; id < whole.values.size(); ++id) {
      const int slot = whole.values[id].slot;
      if (slot == ValueInfo::kNone) continue;
      const bool isIds = slot == program.idsSlot;
      dependences_[id] = isIds ? Dependence::kIds : Dependence::kOtherInputs;
      (isIds ? context_ : step_).values[id].slot = ValueInfo::kNone;
    }
    for (const Node& node : whole.nodes) add(node);
  }

  void finish(bool optimize) {
    runHeadOnLastSteps();
    step_.values[program_.output].isPinned = true;
    for (const ValueId value : contextValues_) context_.values[value].isPinned = true;
    program_.contextValues.assign(contextValues_.begin(), contextValues_.end());
    program_.context = makePlan(std::move(context_), Mode::kTest, optimize);
    program_.step = makePlan(std::move(step_), Mode::kTest, optimize);
  }

 private:
  bool readsIds(ValueId value) const { return dependences_[value] == Dependence::kIds; }

  [[noreturn]] void refuse(const Node& node, std::string_view reason) const {
    fail("'{}' cannot be generated one token at a time, since {} {}", idsLayer_,
         node.location.describe(), reason);
  }

  void add(Node node) {
    Dependence dependence = Dependence::kParameters;
    for (const ValueId input : node.inputs) dependence = std::max(dependence, dependences_[input]);
    for (const ValueId output : node.outputs) dependences_[output] = dependence;
    if (dependence != Dependence::kIds) return context_.nodes.push_back(std::move(node));

    for (const ValueId input : node.inputs) {
      if (!readsIds(input) && step_.values[input].parameter == ValueInfo::kNone)
        contextValues_.insert(input);
    }
    isStateful_.push_back(readsEarlierSteps(node));
    isStateful_.back() ? replaceWithStepOp(node) : requireRowWise(node);
    step_.nodes.push_back(std::move(node));
  }

  void requireRowWise(const Node& node) const {
    if (!treatsRowsAlone(node)) {
      refuse(node,
             "does not work on each step alone; only position_layer, rotary_layer and a causal "
             "attention_layer may look at other steps");
    }
    for (const ValueId input : node.inputs) {
      if (dependences_[input] != Dependence::kOtherInputs) continue;
      refuse(node,
             "also needs another input for each step; other inputs may reach the decoder only as "
             "the key and the value of an attention_layer");
    }
  }

  void replaceWithStepOp(Node& node) {
    const OpAttributes attributes = node.op->attributes();
    const auto integer = [&](const char* name) {
      return std::get<int64_t>(attributes.settings.at(name));
    };
    if (attributes.name == "rotary") {
      node.op =
          stepRotary(cache_, std::get<std::vector<float>>(attributes.settings.at("frequencies")));
    } else if (attributes.name == "positions") {
      node.op = stepPositions(cache_, static_cast<int32_t>(integer("first")));
      if (const int64_t length = integer("limit") - integer("first"); length < program_.maxLength) {
        program_.maxLength = length;
        program_.limitingLayer = node.location.describe();
      }
    } else {
      node.op = attentionFor(node, integer("heads"), integer("is_causal") != 0);
      node.outputs.resize(1);  // The others are for the backward pass.
    }
  }

  std::shared_ptr<const Op> attentionFor(const Node& node, int64_t heads, bool isCausal) {
    const ValueId keys = node.inputs[1];
    if (!readsIds(node.inputs[0]) || readsIds(keys) != readsIds(node.inputs[2]))
      refuse(node, "is neither self-attention nor attention from the decoder to an encoder");
    if (!readsIds(keys)) {
      if (isCausal) refuse(node, "attends causally to another input");
      return stepCrossAttention(cache_, heads);
    }
    if (!isCausal) refuse(node, "attends to later steps; it needs causal=True");
    return stepSelfAttention(cache_, heads, step_.values[keys].type.width);
  }

  /// What no later step needs, such as the logits, is computed only for a prompt's last token.
  void runHeadOnLastSteps() {
    std::vector<Node> nodes = std::exchange(step_.nodes, {});
    std::vector<bool> isInBody = isStateful_;
    std::set<ValueId> hasAllSteps;
    for (int64_t i = std::ssize(nodes) - 1; i >= 0; --i) {
      for (const ValueId output : nodes[i].outputs)
        isInBody[i] = isInBody[i] || hasAllSteps.contains(output);
      if (!isInBody[i]) continue;
      hasAllSteps.insert(nodes[i].inputs.begin(), nodes[i].inputs.end());
      hasAllSteps.insert(nodes[i].outputs.begin(), nodes[i].outputs.end());
    }

    std::map<ValueId, ValueId> gathered;
    const auto lastStepsOf = [&](ValueId value) {
      const ValueInfo info = step_.values[value];
      if (!readsIds(value) || (!hasAllSteps.contains(value) && info.slot == ValueInfo::kNone))
        return value;
      if (!gathered.contains(value))
        gathered[value] = step_.addNode(lastSteps(), {{&step_, value}}, {info.type})[0].id;
      return gathered[value];
    };
    for (size_t i = 0; i < nodes.size(); ++i) {
      step_.location = nodes[i].location;
      if (!isInBody[i])
        std::ranges::transform(nodes[i].inputs, nodes[i].inputs.begin(), lastStepsOf);
      step_.nodes.push_back(std::move(nodes[i]));
    }
    program_.output = lastStepsOf(program_.output);
  }

  std::string idsLayer_;
  KvCache& cache_;
  DecoderProgram& program_;
  Graph context_;
  Graph step_;
  std::vector<Dependence> dependences_;
  std::vector<bool> isStateful_;  // For each node of the step.
  std::set<ValueId> contextValues_;
};

}  // namespace

const LayerConfig& generatedInputOf(const ModelConfig& model) {
  std::string name = model.output_layer_names(0);
  for (int depth = 0; depth < model.layers_size(); ++depth) {
    const auto layer = std::ranges::find(model.layers(), name, &LayerConfig::name);
    if (layer == model.layers().end()) break;
    if (layer->type() == "data") return *layer;
    if (layer->inputs().empty()) break;
    name = layer->inputs(0).input_layer_name();
  }
  fail(
      "layer '{}' comes from a recurrent group, which generates with beam_search and `paddle "
      "predict`",
      name);
}

DecoderProgram DecoderProgram::compile(const ModelConfig& model, const Parameters& parameters,
                                       std::span<const TensorType> slots, bool optimize,
                                       KvCache& cache) {
  const LayerConfig& ids = generatedInputOf(model);
  const auto& inputs = model.input_layer_names();
  DecoderProgram program{
      .idsSlot = static_cast<int>(std::ranges::find(inputs, ids.name()) - inputs.begin()),
      .maxLength = std::numeric_limits<int32_t>::max()};
  const TensorType type = slots[program.idsSlot];
  if (type.kind != TensorKind::kId || type.level != SequenceLevel::kSequence) {
    fail("only an integer_value_sequence can be generated, and data layer '{}' is a {}", ids.name(),
         describe(type.kind, type.level));
  }

  Lowering lowering(model, parameters, slots, {.mode = Mode::kTest});
  const Value output = lowering.layer(model.output_layer_names(0));
  program.output = output.id;
  program.idLimits.resize(slots.size());
  for (const ValueInfo& value : lowering.graph().values) {
    if (value.slot != ValueInfo::kNone) program.idLimits[value.slot] = value.idLimits;
  }
  DecoderCompiler compiler(lowering.graph(), ids.name(), cache, program);
  if (!output.type().isDense() || std::cmp_greater(output.width(), ids.size())) {
    fail("layer '{}' must give a probability for each of the {} ids of '{}', but it gives {}({})",
         model.output_layer_names(0), ids.size(), ids.name(),
         describe(output.type().kind, output.type().level), output.width());
  }
  compiler.finish(optimize);
  return program;
}

}  // namespace paddle
