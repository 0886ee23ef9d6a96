#include "paddle/machine/Program.h"

#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/recurrent/BeamSearch.h"
#include "paddle/passes/Passes.h"

namespace paddle {

Program Program::compile(const ModelConfig& model, const Parameters& parameters,
                         std::span<const Type> slots, const MachineOptions& options) {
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
  std::map<std::string, PinnedLayer> kept;
  for (const std::string& name : options.pinnedLayers) {
    if (!lowering.hasValue(name)) continue;
    const Value ids = idsOf(lowering.layer(name));
    kept[name] = {pin(lowering.layer(name)), pin(ids), isNBestList(ids)};
  }
  std::vector<std::unique_ptr<Evaluator>> evaluators = makeEvaluators(model, lowering);
  std::vector<ShardLookup> lookups =
      redirectShardLookups(lowering.graph(), parameters, static_cast<int>(slots.size()));

  return {.slots = {slots.begin(), slots.end()},
          .outputs = std::move(outputs),
          .pinnedLayers = std::move(kept),
          .evaluators = std::move(evaluators),
          .lookups = std::move(lookups),
          .plan = makePlan(std::move(lowering.graph()), options.lowering.mode, options.optimize)};
}

void Program::logSummaries(const EvalResults& scores, Period period) const {
  for (size_t i = 0; i < scores.metricStates.size(); ++i) {
    const std::string line = evaluators[i]->summary(scores.metricStates[i], period);
    LOG_IF(INFO, !line.empty()) << line;
  }
}

MetricValues Program::metrics(const EvalResults& scores) const {
  const MetricState empty;
  MetricValues all{{"cost", scores.meanCost(), MetricValue::kMinimize}};
  std::map<std::string, int> uses{{"cost", 1}};
  for (size_t i = 0; i < evaluators.size(); ++i) {
    for (MetricValue& measure :
         evaluators[i]->compute(scores.metricStates.empty() ? empty : scores.metricStates[i])) {
      if (const int use = ++uses[measure.name]; use > 1) measure.name += fmt::format("#{}", use);
      all.push_back(std::move(measure));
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
