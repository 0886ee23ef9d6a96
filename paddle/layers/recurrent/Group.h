#pragma once

#include "paddle/layers/Lowering.h"

namespace paddle {

/// Lowers a recurrent group to a loop op around the graph of its step, and defines its outputs.
///
/// Objectives within the step move outside the loop, where they apply to the costs of all steps.
/// The step's layers that evaluators read are also defined outside, with each step as a sample.
void addRecurrentGroup(Lowering& lowering, const std::string& name);

/// Whether this type of layer comes with an evaluator over its inputs, which logs a line of its
/// own.
inline bool hasBuiltInEvaluator(const LayerConfig& layer) {
  return layer.type() == "rank-cost" || layer.type().ends_with("-validation");
}

}  // namespace paddle
