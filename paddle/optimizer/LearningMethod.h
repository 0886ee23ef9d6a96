#pragma once

#include <functional>
#include <optional>
#include <string>

#include "paddle/kernels/FusedUpdate.h"
#include "paddle/parameter/ParameterType.h"
#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// What the updater has to know about a `learning_method`, beyond its formula.
struct LearningMethod {
  std::string name;
  Method formula;
  std::optional<ParameterType> history;   // Where it keeps A or U,
  std::optional<ParameterType> history2;  // and B.
  float rho = 0;                          // How much of those a batch keeps, if that is by lapse.
  bool hasOwnRates = false;               // Each element has a rate r.
  bool hasOwnMomentum = false;            // It keeps m, and ignores μ and λ2.
  bool allowsSparse = true;
  bool followsSchedule = true;
  bool drifts = false;  // Untouched rows of a sparse table keep moving.
  /// A factor on the step of batch t, for a parameter with momentum μ.
  std::function<double(double t, double mu)> correction;
};

LearningMethod learningMethod(const OptimizationConfig& config);

}  // namespace paddle
