#include "paddle/machine/Program.h"

#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/recurrent/BeamSearch.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

/// Gives each lookup in a sharded parameter a slot of its own, from `firstSlot` on. It must run
/// before the passes.
std::vector<ShardLookup> redirectShardLookups(Graph& graph, const Parameters& parameters,
                                              int firstSlot) {
  std::vector<ShardLookup> lookups;
  for (Node& node : graph.nodes) {
    for (const ValueId input : node.inputs) {
      const int parameter = graph.values[input].parameter;
      if (parameter == ValueInfo::kNone || !parameters[parameter].isSharded()) continue;
      const ValueInfo ids = graph.values[node.inputs[0]];
      if (!node.as<FusedLinearOp>() || ids.slot == ValueInfo::kNone || ids.type.isDense()) {
        fail(
            "{} has a dense input, so the rows of parameter '{}' cannot be spread over the ranks; "
            "drop its sparse_update",
            node.location.describe(), parameters[parameter].name());
      }
      node.inputs[0] = graph.addSlot(firstSlot + static_cast<int>(lookups.size()), ids.type).id;
      lookups.push_back({ids.slot, parameter, input});
    }
  }
  return lookups;
}

}  // namespace

Program Program::compile(const ModelConfig& model, const Parameters& parameters,
                         std::span<const TensorType> slots, const MachineOptions& options) {
  Lowering lowering(model, parameters, slots, options.lowering);
  std::vector<ValueId> outputs;
  for (const std::string& name : model.output_layer_names()) {
    lowering.graph().location = {"output", name};
    const Value output = lowering.layer(name);
    outputs.push_back(pin(options.outputsIds ? idsOf(output) : output));
  }
  if (options.outputsObjective) {
    outputs.clear();
    std::ranges::transform(weightedObjectives(lowering.graph()), std::back_inserter(outputs), pin);
  }
  std::map<std::string, PinnedLayer> pinned;
  for (const std::string& name : options.pinnedLayers) {
    if (!lowering.hasValue(name)) continue;
    const Value ids = idsOf(lowering.layer(name));
    pinned[name] = {pin(lowering.layer(name)), pin(ids), isNBestList(ids)};
  }
  std::vector<std::unique_ptr<Evaluator>> evaluators = makeEvaluators(model, lowering);
  std::vector<ShardLookup> lookups =
      redirectShardLookups(lowering.graph(), parameters, static_cast<int>(slots.size()));

  return {.slots = {slots.begin(), slots.end()},
          .outputs = std::move(outputs),
          .pinnedLayers = std::move(pinned),
          .evaluators = std::move(evaluators),
          .lookups = std::move(lookups),
          .plan = makePlan(std::move(lowering.graph()), options.lowering.mode, options.optimize)};
}

void Program::logSummaries(const EvalResults& results, Period period) const {
  for (size_t i = 0; i < results.metricStates.size(); ++i) {
    const std::string line = evaluators[i]->summary(results.metricStates[i], period);
    LOG_IF(INFO, !line.empty()) << line;
  }
}

MetricValues Program::metrics(const EvalResults& results) const {
  const MetricState empty;
  MetricValues all{{"cost", results.meanCost(), MetricValue::kMinimize}};
  std::map<std::string, int> uses{{"cost", 1}};
  for (size_t i = 0; i < evaluators.size(); ++i) {
    for (MetricValue& metric :
         evaluators[i]->compute(results.metricStates.empty() ? empty : results.metricStates[i])) {
      if (const int use = ++uses[metric.name]; use > 1) metric.name += fmt::format("#{}", use);
      all.push_back(std::move(metric));
    }
  }
  return all;
}

std::vector<std::vector<IdLimit>> Program::idLimits() const {
  std::vector<std::vector<IdLimit>> limits(slots.size());
  for (const ValueInfo& value : plan.graph.values) {
    if (value.slot != ValueInfo::kNone && value.slot < std::ssize(slots))
      limits[value.slot] = value.idLimits;
  }
  return limits;
}

}  // namespace paddle
