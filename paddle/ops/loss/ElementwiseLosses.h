#pragma once

#include "paddle/graph/Graph.h"

// Losses that are computed for each element, without a reduction.

namespace paddle {

/// The Huber loss of the residual d: d²/2 up to |d| = δ, and δ (|d| − δ/2) beyond.
Value huberLoss(Value d, float delta);

/// Binary cross entropy with logits: softplus(z) − y z, with z clamped to ±40. The gradient is σ(z)
/// − y, also where z is clamped.
Value logisticLoss(Value z, Value y);

}  // namespace paddle
