#pragma once

#include "paddle/ops/recurrent/Beam.h"
#include "paddle/ops/recurrent/Loop.h"

namespace paddle {

/// Runs the step on its own choices. The step's first output is the id that it would choose, and
/// its last one, if the beam is wider than 1, the probabilities of all ids.
///
/// The node's first output is the ids of each sample's best result. Its last one is their scores.
/// Those between have the step's rows along each result, as a sequence.
///
/// With several results for each sample, the ids are each result's length, its ids and −1, and the
/// scores are each result's scores and −1.
struct BeamSearchOp : LoopOp {
  void forward(OpContext& context) const override;
  bool passesGradientTo(int /*input*/) const override { return false; }
  std::shared_ptr<LoopOp> clone() const override { return std::make_shared<BeamSearchOp>(*this); }

  BeamSearchSettings settings;
};

/// Whether these are the ids of a search that gives several results for each sample.
bool isNBestList(Value ids);

}  // namespace paddle
