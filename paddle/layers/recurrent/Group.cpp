#include "paddle/layers/recurrent/Group.h"

#include <set>

#include "paddle/layers/Activations.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/SparseOps.h"
#include "paddle/ops/recurrent/Beam.h"
#include "paddle/ops/recurrent/BeamSearch.h"
#include "paddle/ops/recurrent/Loop.h"
#include "paddle/ops/recurrent/Scan.h"

namespace paddle {
namespace {

using Feed = Step::Feed;

std::set<std::string> evaluatedLayers(const ModelConfig& model) {
  std::set<std::string> names;
  for (const EvaluatorConfig& evaluator : model.evaluators())
    names.insert(evaluator.input_layers().begin(), evaluator.input_layers().end());
  for (const LayerConfig& layer : model.layers()) {
    if (!hasBuiltInEvaluator(layer)) continue;
    for (const LayerInputConfig& input : layer.inputs()) names.insert(input.input_layer_name());
  }
  return names;
}

bool isStatic(const MemoryConfig& memory) { return memory.layer_name() == memory.link_name(); }

/// A value that enters or leaves a step, or is a memory, must have a fixed width.
Value withFixedWidth(Value x, const std::string& name) {
  return x.width() == kVariableWidth ? checkWidth(x, declaredWidth(x), name) : x;
}

class GroupLowering {
 public:
  GroupLowering(Lowering& lowering, const SubModelConfig& group)
      : lowering_(lowering), group_(group), outer_(lowering.graph()), location_(outer_.location) {
    location_.onHost = false;
    outer_.location = location_;
  }

  void run() {
    addInLinks();
    for (const MemoryConfig& memory : group_.memories()) addMemory(memory);
    lowering_.addStep(group_, step_.graph);
    step_.graph.location = location_;
    for (const MemoryConfig& memory : group_.memories()) connectMemory(memory);
    propagateIdLimits();
    addParameterInputs();
    group_.has_generator() ? addSearch() : addScan();
  }

 private:
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    paddle::fail("{}: {}", location_.describe(), fmt::format(format, std::forward<Args>(args)...));
  }

  std::string nameOf(const std::string& layer) const { return lowering_.describeLayer(layer); }
  Value outerLayer(const std::string& name) const {
    const Value x = lowering_.layer(name);
    return withFixedWidth(x, nameOf(name));
  }

  // ---- Into the step

  Value addInput(Feed feed, Value outside, std::string name) {
    const TensorType type = feed == Feed::kStepped ? withinStep(outside.type()) : outside.type();
    // Marked as a slot, it collects the limits on its ids, which `propagateIdLimits` moves outside.
    const Value inside =
        feed == Feed::kMemory ? step_.graph.addValue({.type = type}) : step_.graph.addSlot(0, type);
    step_.inputs.push_back({feed, inside.id, std::move(name)});
    inputs_.push_back(outside);
    return inside;
  }

  void addAgent(const std::string& agent, Feed feed, Value outside, const std::string& name) {
    Value inside = addInput(feed, outside, name);
    if (const Value ids = idsOf(outside); ids.id != outside.id && feed != Feed::kMemory)
      inside = withIds(inside, addInput(feed, ids, name));
    lowering_.define(agent, inside);
  }

  /// Stepped inputs come first, since input 0 sets the number of steps.
  void addInLinks() {
    for (const Feed feed : {Feed::kStepped, Feed::kStatic}) {
      for (const LinkConfig& link : group_.in_links()) {
        const bool isRow = lowering_.layer(link.layer_name()).type().level == SequenceLevel::kRow;
        if (isRow != (feed == Feed::kStatic)) continue;
        addAgent(link.link_name(), feed, outerLayer(link.layer_name()), nameOf(link.layer_name()));
      }
      if (inputs_.empty() && !group_.has_generator())
        fail("a recurrent group needs a sequence to step through, but none of its inputs is one");
    }
  }

  /// A value with the group's number of samples.
  Value anyInput() const {
    if (!inputs_.empty()) return inputs_[0];
    for (const MemoryConfig& memory : group_.memories()) {
      if (memory.has_boot_layer_name()) return lowering_.layer(memory.boot_layer_name());
    }
    fail("it needs a StaticInput or a boot_layer, to know how many samples there are");
  }

  Value bootOf(const MemoryConfig& memory) {
    if (memory.has_boot_layer_name()) {
      const Value boot = outerLayer(memory.boot_layer_name());
      if (boot.type().level == SequenceLevel::kNested) {
        fail("{} is a nested sequence, which cannot be a StaticInput or a boot_layer",
             nameOf(memory.boot_layer_name()));
      }
      return boot.type().isSparse() && !isStatic(memory) ? toDense(boot, boot.width()) : boot;
    }
    const LayerContext agent(lowering_, lowering_.config(memory.link_name()));
    if (memory.has_boot_with_const_id())
      return idPerSample(anyInput(), static_cast<int32_t>(memory.boot_with_const_id()),
                         agent.size());
    const Value zeros = zerosPerSample(anyInput(), agent.size());
    if (!memory.has_boot_bias_parameter_name()) return zeros;

    const std::string& bias = memory.boot_bias_parameter_name();
    if (const int64_t size = lowering_.parameter(bias).size(); size != agent.size())
      fail("memory '{}' has size {}, but its bias has {}", memory.link_name(), agent.size(), size);
    return activate(agent, memory.boot_bias_active_type(),
                    addBias(zeros, lowering_.parameterValue(bias)));
  }

  void addMemory(const MemoryConfig& memory) {
    addAgent(memory.link_name(), isStatic(memory) ? Feed::kStatic : Feed::kMemory, bootOf(memory),
             memory.has_boot_layer_name() && isStatic(memory)
                 ? nameOf(memory.boot_layer_name())
                 : fmt::format("memory '{}'", memory.link_name()));
  }

  void connectMemory(const MemoryConfig& memory) {
    if (isStatic(memory)) return;
    const Value agent = lowering_.layer(memory.link_name());
    const TensorType first = agent.type();
    Value source =
        withFixedWidth(lowering_.layer(memory.layer_name()), nameOf(memory.layer_name()));
    if (first.kind == TensorKind::kId) source = idsOf(source);
    if (source.type().isSparse()) source = toDense(source, source.width());
    const TensorType later = source.type();
    if (later.kind != first.kind || later.level != first.level ||
        (first.isDense() && later.width != first.width)) {
      fail(
          "memory '{}' starts as {}({}), but {} gives {}({}); give it a boot_layer of that type, "
          "or for single ids boot_with_const_id",
          memory.link_name(), describe(first.kind, first.level), first.width,
          nameOf(memory.layer_name()), describe(later.kind, later.level), later.width);
    }
    std::ranges::find(step_.inputs, agent.id, &Step::Input::value)->source = source.id;
  }

  void propagateIdLimits() {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      ValueInfo& inside = step_.graph.values[step_.inputs[i].value];
      inside.slot = ValueInfo::kNone;
      for (IdLimit& limit : std::exchange(inside.idLimits, {})) {
        if (inputs_[i].info().slot != ValueInfo::kNone) {
          inputs_[i].info().idLimits.push_back(std::move(limit));
        } else {
          inputs_[i] = checkIdRange(inputs_[i], std::move(limit), step_.inputs[i].name);
        }
      }
    }
  }

  void addParameterInputs() {
    for (ValueId id = 0; id < std::ssize(step_.graph.values); ++id) {
      if (step_.graph.values[id].parameter == ValueInfo::kNone) continue;
      step_.inputs.push_back({Feed::kParameter, id});
      inputs_.push_back(outer_.addValue(step_.graph.values[id]));
    }
  }

  // ---- Out of the step

  /// The outer value that holds x at all steps. It is an input or an output of the loop's node.
  Value gather(Value x, const std::string& name) {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (step_.inputs[i].value == x.id && step_.inputs[i].feed == Feed::kStepped)
        return inputs_[i];
    }
    const auto found = std::ranges::find(step_.outputs, x.id, &Step::Output::value);
    if (found != step_.outputs.end()) return outputs_[found - step_.outputs.begin()];
    return addOutput(x, name);
  }

  Value addOutput(Value x, const std::string& name) {
    const TensorType type = withFixedWidth(x, name).type();
    if (type.isSparse() || type.level == SequenceLevel::kNested ||
        (group_.has_generator() && type.level != SequenceLevel::kRow))
      fail("{} gives {} at each step, which cannot be gathered", name,
           describe(type.kind, type.level));
    step_.outputs.push_back({x.id, name});
    return outputs_.emplace_back(outer_.addValue({.type = acrossSteps(type)}));
  }

  /// A layer to define in the outer graph once the loop's node has been added.
  struct Export {
    std::string name;
    Value value;
    Value ids;  // Equal to `value`, unless the layer has both.
    bool isForEvaluator = false;
  };

  void addExport(const std::string& inner, const std::string& outer) {
    const Value x = lowering_.layer(inner);
    exports_.push_back(
        {outer, gather(x, nameOf(inner)), gather(idsOf(x), nameOf(inner)), inner == outer});
  }

  void addExports(int firstLink) {
    for (int i = firstLink; i < group_.out_links_size(); ++i)
      addExport(group_.out_links(i).layer_name(), group_.out_links(i).link_name());
    for (const std::string& name : evaluatedLayers(lowering_.model())) {
      if (name.ends_with("@" + group_.name())) addExport(name, name);
    }
  }

  void addNode(const std::shared_ptr<LoopOp>& loop) {
    for (const std::string& name : group_.layer_names()) lowering_.define(name, std::nullopt);
    loop->step = std::move(step_);
    Node node{.op = loop, .location = location_};
    for (const Value& input : inputs_) node.inputs.push_back(input.id);
    for (const Value& output : outputs_) node.outputs.push_back(output.id);
    outer_.nodes.push_back(std::move(node));

    for (const Export& layer : exports_) {
      const auto shaped = [&](Value x) { return layer.isForEvaluator ? flattenSteps(x) : x; };
      const Value value = shaped(layer.value);
      lowering_.define(layer.name,
                       layer.ids.id == layer.value.id ? value : withIds(value, shaped(layer.ids)));
    }
  }

  void addScan() {
    addExports(0);
    std::vector<Objective> objectives = takeObjectives(step_.graph);
    for (Objective& cost : objectives) cost.x = gather(cost.x, cost.location.describe());
    const auto scan = std::make_shared<ScanOp>();
    scan->reverse = group_.reversed();
    addNode(scan);
    for (const Objective& cost : objectives) {
      outer_.location = cost.location;
      // Flattened, so that an enclosing group can gather it too.
      objective(flattenSteps(cost.x), cost.coeff);
    }
  }

  BeamSearchSettings searchSettings() const {
    const GeneratorConfig& generator = group_.generator();
    BeamSearchSettings settings{
        .width = generator.beam_size(),
        .resultCount = generator.num_results_per_sample(),
        .maxLength = static_cast<int32_t>(generator.max_num_frames()),
        .endId = static_cast<int32_t>(lowering_.config(generator.eos_layer_name()).eos_id()),
        .useLogProbabilities = generator.log_prob()};
    if (settings.resultCount < 1 || settings.resultCount > settings.width) {
      fail("num_results_per_sample is {}; it must be from 1 to beam_size, {}", settings.resultCount,
           settings.width);
    }
    if (settings.resultCount > 1 && group_.name().find('@') != std::string::npos)
      fail("inside a recurrent group, num_results_per_sample must be 1, not {}",
           settings.resultCount);
    if (settings.maxLength < 1) fail("max_length must be 1 or more");
    if (const std::string& path = lowering_.options().scoringLibrary; !path.empty())
      settings.library.emplace(path);
    return settings;
  }

  void addSearch() {
    const auto search = std::make_shared<BeamSearchOp>();
    search->settings = searchSettings();
    if (group_.out_links().empty() || inputs_.empty())
      fail("it must read and return the ids that it generates");
    const LinkConfig& link = group_.out_links(0);
    const LayerConfig& idLayer = lowering_.config(link.layer_name());
    const Value choice = idsOf(lowering_.layer(idLayer.name()));
    if (choice.type().kind != TensorKind::kId ||
        (search->settings.width > 1 && idLayer.type() != "maxid")) {
      fail("its first output, {}, must give ids, and for a beam wider than 1 be a maxid layer",
           nameOf(idLayer.name()));
    }
    const Value ids = addOutput(choice, nameOf(idLayer.name()));
    addExports(1);
    if (search->settings.width > 1) {
      const std::string& probabilities = idLayer.inputs(0).input_layer_name();
      step_.outputs.push_back({lowering_.layer(probabilities).id, nameOf(probabilities)});
    }
    outputs_.push_back(
        outer_.addValue({.type = {TensorKind::kDense, 1, SequenceLevel::kSequence}}));
    exports_.push_back(
        {link.link_name(), search->settings.resultCount > 1 ? outputs_.back() : ids, ids});
    addNode(search);
  }

  Lowering& lowering_;
  const SubModelConfig& group_;
  Graph& outer_;
  SourceLocation location_;
  Step step_;
  std::vector<Value> inputs_;  // Of the loop's node.
  std::vector<Value> outputs_;
  std::vector<Export> exports_;
};

}  // namespace

void addRecurrentGroup(Lowering& lowering, const std::string& name) {
  for (const SubModelConfig& group : lowering.model().sub_models()) {
    if (group.is_recurrent_layer_group() && group.name() == name)
      return GroupLowering(lowering, group).run();
  }
  fail("{}: the model has no recurrent group of that name", lowering.graph().location.describe());
}

}  // namespace paddle
