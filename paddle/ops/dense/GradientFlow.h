#pragma once

#include "paddle/graph/Graph.h"

// Ops that leave the value as it is, in the same memory, and steer its gradient.

namespace paddle {

/// Makes the sum of x something to minimize: its gradient is `coeff` everywhere, whatever the
/// readers of the result send back.
Value objective(Value x, float coeff);

/// Adds nodes for coeff · x of each objective. Their total is the function that training descends.
std::vector<Value> weightedObjectives(Graph& graph);

struct Objective {
  Value x;
  float coeff = 1;
  SourceLocation location;
};

/// Leaves the graph with the same values but no objectives, for the caller to set up elsewhere.
std::vector<Objective> takeObjectives(Graph& graph);

Value stopGradient(Value x);

/// Clamps each element of the gradient, summed over all readers, to ±threshold. With `logs`, it
/// reports each batch in which that changes something.
Value clipGradient(Value x, float threshold, bool logs);

}  // namespace paddle
