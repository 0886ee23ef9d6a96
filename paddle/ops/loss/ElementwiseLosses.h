#pragma once

#include "paddle/graph/Graph.h"

// Losses, element by element.

namespace paddle {

/// d²/2 up to |d| = δ, and δ (|d| − δ/2) beyond.
Value huberLoss(Value d, float delta);

/// softplus(z) − y z, with z clamped to ±40. Its gradient is σ(z) − y, clamped or not.
Value logisticLoss(Value z, Value y);

}  // namespace paddle
