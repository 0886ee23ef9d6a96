#pragma once

#include "paddle/layers/Lowering.h"

namespace paddle {

/// Lowers a group to one loop around the graph of its step, and defines its outputs.
///
/// The step's objectives are set up outside, on the costs of all steps. The layers that evaluators
/// read are defined there too, with each step as a sample.
void addRecurrentGroup(Lowering& lowering, const std::string& name);

/// The layer types that log a line of their own, through an evaluator over their inputs.
inline bool hasBuiltInEvaluator(const LayerConfig& layer) {
  return layer.type() == "rank-cost" || layer.type().ends_with("-validation");
}

}  // namespace paddle
