#pragma once

#include "paddle/evaluators/Evaluator.h"
#include "paddle/machine/EvalResults.h"

namespace paddle {

struct MachineOptions {
  LoweringOptions lowering;
  bool optimize = true;
  /// Output the training objective, in place of the outputs that the config names.
  bool outputsObjective = false;
  /// For an output that has both ids and scores, such as a beam search, output the ids.
  bool outputsIds = false;
  /// Layers to be read after a batch. Those with no value outside a recurrent group are skipped.
  std::vector<std::string> pinnedLayers;
  /// Gradient accumulation: the largest part of a batch to run at once, counted as batch_size is.
  /// 0: the whole batch.
  int64_t microBatchSize = 0;
};

/// The values through which a layer's output can be read after a batch.
struct PinnedLayer {
  ValueId value;
  ValueId ids;  // The same as `value`, unless the layer has both ids and scores.
  bool isNBestList;
};

/// A lookup in a sharded embedding table. It runs on the rows that were fetched for the batch, and
/// on a copy of the slot whose ids are indices into those rows.
struct ShardLookup {
  int slot;
  int parameter;
  ValueId weight;
};

/// A model compiled for one mode and one list of slot types.
struct Program {
  static Program compile(const ModelConfig& model, const Parameters& parameters,
                         std::span<const TensorType> slots, const MachineOptions& options);

  /// Logs the lines that some evaluators have for the end of a period.
  void logSummaries(const EvalResults& results, Period period) const;

  /// The mean cost, and then the evaluators' metrics. A repeated name gets "#2", "#3", ...
  MetricValues metrics(const EvalResults& results) const;

  /// For each slot, the range of ids that each of its consumers accepts.
  std::vector<std::vector<IdLimit>> idLimits() const;

  std::vector<TensorType> slots;
  std::vector<ValueId> outputs;
  std::map<std::string, PinnedLayer> pinnedLayers;
  std::vector<std::unique_ptr<Evaluator>> evaluators;
  std::vector<ShardLookup> lookups;
  Plan plan;
};

}  // namespace paddle
