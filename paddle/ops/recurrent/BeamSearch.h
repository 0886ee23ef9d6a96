#pragma once

#include "paddle/ops/recurrent/Beam.h"
#include "paddle/ops/recurrent/Loop.h"

namespace paddle {

/// Beam search, which feeds each step the ids chosen in the step before. The step's first output is
/// its greedy choice. If the beam is wider than 1, its last output is the probabilities of all ids.
///
/// The node's first output is the ids of each sample's best result, and its last output is their
/// scores. The outputs between them are the step's other outputs along each result, as sequences.
///
/// In an n-best list, the ids are each result's length, its ids and −1, and the scores are each
/// result's scores and −1.
struct BeamSearchOp : LoopOp {
  void forward(OpContext& context) const override;
  bool isDifferentiable(int /*input*/) const override { return false; }
  std::shared_ptr<LoopOp> clone() const override { return std::make_shared<BeamSearchOp>(*this); }
  OpAttributes attributes() const override;

  BeamSearchSettings settings;
};

/// Whether `ids` comes from a beam search that gives several results for each sample.
bool isNBestList(Value ids);

}  // namespace paddle
