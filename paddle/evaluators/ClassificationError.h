#pragma once

#include "paddle/evaluators/Evaluator.h"

namespace paddle {

/// The error of each row of input 0 against the label in input 1: 0 or 1 for an id, the fraction of
/// wrong outputs for a sparse label, and their count for a dense label.
Value rowErrors(const EvaluatorContext& evaluator);

}  // namespace paddle
