#include "paddle/optimizer/LearningMethod.h"

#include <fmt/ranges.h>

#include <vector>

#include "paddle/base/Error.h"

namespace paddle {

LearningMethod learningMethod(const OptimizationConfig& config) {
  const auto rho = static_cast<float>(config.ada_rou());
  const auto epsilon = static_cast<float>(config.ada_epsilon());
  const auto beta1 = static_cast<float>(config.adam_beta1());
  const auto beta2 = static_cast<float>(config.adam_beta2());

  const std::vector<LearningMethod> methods = {
      {.name = "momentum", .formula = method::Momentum{}},
      {.name = "sparse_momentum", .formula = method::Momentum{}, .drifts = true},
      {.name = "torch_momentum",
       .formula = method::Momentum{},
       .correction = [](double t, double mu) { return t == 1 ? 1 : 1 - mu; }},
      // Duchi, Hazan and Singer, 2011.
      {.name = "adagrad",
       .formula = method::AdaGrad{epsilon},
       .history = PARAMETER_GRADIENT_SQURESUM,
       .isAdaptive = true,
       .followsSchedule = false},
      {.name = "decayed_adagrad",
       .formula = method::DecayedAdaGrad{epsilon},
       .history = PARAMETER_GRADIENT_SQURESUM,
       .rho = rho,
       .isAdaptive = true},
      // The centered variant of Graves, 2013.
      {.name = "rmsprop",
       .formula = method::RmsProp{rho, epsilon},
       .history = PARAMETER_GRADIENT_SQURESUM,
       .history2 = PARAMETER_GRADIENT_SQURESUM1,
       .rho = rho,
       .isAdaptive = true},
      // Zeiler, 2012.
      {.name = "adadelta",
       .formula = method::AdaDelta{rho, epsilon},
       .history = PARAMETER_GRADIENT_SQURESUM,
       .history2 = PARAMETER_GRADIENT_SQURESUM1,
       .isAdaptive = true,
       .allowsSparse = false},
      // This and Adamax: Kingma and Ba, 2015.
      {.name = "adam",
       .formula = method::Adam{beta1, beta2, static_cast<float>(config.adam_epsilon())},
       .history = PARAMETER_SECOND_MOMENTUM,
       .hasFirstMoment = true,
       .allowsSparse = false,
       .correction =
           [=](double t, double) {
             return std::sqrt(1 - std::pow(beta2, t)) / (1 - std::pow(beta1, t));
           }},
      {.name = "adamax",
       .formula = method::Adamax{beta1, beta2},
       .history = PARAMETER_WEIGHTED_INFINITY_NORM,
       .hasFirstMoment = true,
       .allowsSparse = false,
       .correction = [=](double t, double) { return 1 / (1 - std::pow(beta1, t)); }},
  };

  std::vector<std::string> names;
  for (const LearningMethod& method : methods) {
    if (method.name == config.learning_method()) return method;
    names.push_back(method.name);
  }
  fail("unknown learning_method '{}'; the choices are {}", config.learning_method(),
       fmt::join(names, ", "));
}

}  // namespace paddle
