#pragma once

#include "paddle/evaluators/Evaluator.h"
#include "paddle/machine/EvalResults.h"
#include "paddle/machine/ShardLookup.h"

namespace paddle {

struct MachineOptions {
  LoweringOptions lowering;
  bool optimize = true;
  /// Report the function that training descends, in place of the outputs that the config names.
  bool outputsObjective = false;
  /// Of an output that has both ids and scores, such as a beam search, report the ids.
  bool outputsIds = false;
  /// Layers to be read after a batch. Those that have no value at the top level are passed over.
  std::vector<std::string> pinnedLayers;
};

struct PinnedLayer {
  ValueId value;
  ValueId ids;  // The same, unless the layer has both.
  bool isNBestList;
};

/// A model compiled for one mode and one list of slot types.
struct Program {
  static Program compile(const ModelConfig& model, const Parameters& parameters,
                         std::span<const Type> slots, const MachineOptions& options);

  /// Logs the lines that some evaluators have for the end of a period.
  void logSummaries(const EvalResults& scores, Period period) const;

  /// The mean cost, and then the evaluators' measures. A name that recurs gets "#2", "#3", ...
  MetricValues metrics(const EvalResults& scores) const;

  /// For each slot, the ids that its readers can take.
  std::vector<std::vector<IdLimit>> idLimits() const;

  std::vector<Type> slots;
  std::vector<ValueId> outputs;
  std::map<std::string, PinnedLayer> pinnedLayers;
  std::vector<std::unique_ptr<Evaluator>> evaluators;
  std::vector<ShardLookup> lookups;
  Plan plan;
};

}  // namespace paddle
