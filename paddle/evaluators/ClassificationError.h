#pragma once

#include "paddle/evaluators/Evaluator.h"

namespace paddle {

/// The error of each row of input 0 against the label in input 1. With an id it is 0 or 1, with a
/// sparse label the share of wrong columns, and with a dense label their number.
Value rowErrors(const EvaluatorContext& evaluator);

}  // namespace paddle
