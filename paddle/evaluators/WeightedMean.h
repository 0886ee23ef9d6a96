#pragma once

#include <optional>

#include "paddle/evaluators/Evaluator.h"

namespace paddle {

/// Reports `label`=Σ w · (the sum of a row) / Σ w, where w is 1 without weights.
std::unique_ptr<Evaluator> weightedMean(std::string label, Value rows,
                                        std::optional<Value> weights);

}  // namespace paddle
