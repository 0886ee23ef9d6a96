#pragma once

#include <optional>

#include "paddle/graph/Graph.h"

namespace paddle {

/// Layer normalization (Ba et al., 2016): (x − mean) / √(variance + ε) ∘ gain + bias, over each
/// row.
Value layerNorm(Value x, Value gain, std::optional<Value> bias, float epsilon);

/// RMS normalization (Zhang and Sennrich, 2019): x / √(mean x² + ε) ∘ gain, over each row.
Value rmsNorm(Value x, Value gain, float epsilon);

}  // namespace paddle
