#pragma once

#include "paddle/generation/KvCache.h"
#include "paddle/machine/Program.h"

namespace paddle {

/// The data layer whose sequence the model's one output continues. It is the one that the output
/// takes its steps from.
const LayerConfig& generatedInputOf(const ModelConfig& model);

/// A model that gives the next id's probabilities, compiled for incremental decoding. Its graph is
/// split in two, and both plans number their values alike.
struct DecoderProgram {
  /// `slots` are in the order of the model's inputs. Adds the tensors that `step` needs to `cache`.
  /// Refuses, by name, a layer that cannot run one step at a time.
  static DecoderProgram compile(const ModelConfig& model, const Parameters& parameters,
                                std::span<const TensorType> slots, bool optimize, KvCache& cache);

  /// What does not depend on the ids, such as an encoder. It runs once for a batch.
  Plan context;
  /// The rest. It runs on the new ids of each sequence, and gives a row for the last of them.
  Plan step;
  std::vector<ValueId> contextValues;  // Those that `step` reads from `context`.
  ValueId output = 0;
  int idsSlot = 0;
  /// The most ids that the model can read, and the layer that sets this limit.
  int64_t maxLength = 0;
  std::string limitingLayer;
  std::vector<std::vector<IdLimit>> idLimits;  // For each slot.
};

}  // namespace paddle
