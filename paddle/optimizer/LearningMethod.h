#pragma once

#include <functional>
#include <optional>
#include <string>

#include "paddle/kernels/FusedUpdate.h"
#include "paddle/parameter/ParameterType.h"
#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// An optimizer, by its `learning_method`: its formula, and what the updater must know about it.
struct LearningMethod {
  std::string name;
  Method formula;
  std::optional<ParameterType> history;   // The buffer of the second moment A, or of U.
  std::optional<ParameterType> history2;  // The buffer of B.
  float rho = 0;                // Their decay per batch, if skipped rows must catch up on it.
  bool isAdaptive = false;      // Each element has an adaptive rate r.
  bool hasFirstMoment = false;  // It keeps a first moment m, and ignores μ and λ2.
  double weightDecay = 0;       // Decoupled from the gradient, as in AdamW.
  bool allowsSparse = true;
  bool followsSchedule = true;
  bool drifts = false;  // Momentum keeps moving the untouched rows of a sparse parameter.
  /// A factor on the step of batch t, such as Adam's bias correction. μ is the parameter's
  /// momentum.
  std::function<double(double t, double mu)> correction;
  /// The formula of batch t, if that is not always `formula`.
  std::function<Method(double t)> formulaAt;
};

LearningMethod learningMethod(const OptimizationConfig& config);

}  // namespace paddle
