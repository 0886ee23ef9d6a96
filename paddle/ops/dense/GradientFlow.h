#pragma once

#include "paddle/graph/Graph.h"

// Identity ops that start, stop or clip a gradient. None copies its input.

namespace paddle {

/// Marks the sum of x as a training objective. The backward pass starts here with the gradient
/// `coeff`, and ignores gradients from readers of the result.
Value objective(Value x, float coeff);

/// Adds a node that computes coeff · x for each objective. Their sum is what training minimizes.
std::vector<Value> weightedObjectives(Graph& graph);

struct Objective {
  Value x;
  float coeff = 1;
  SourceLocation location;
};

/// Turns the graph's objectives into identity ops and returns them, so that the caller can add them
/// to another graph.
std::vector<Objective> takeObjectives(Graph& graph);

/// x as a new value, whose gradient comes only from its own readers.
Value identity(Value x);

/// x, with no gradient flowing back (PyTorch's detach).
Value stopGradient(Value x);

/// Clamps each element of the gradient, summed over all readers, to ±threshold. With `logs`, it
/// logs each batch in which an element is clamped.
Value clipGradient(Value x, float threshold, bool logs);

}  // namespace paddle
