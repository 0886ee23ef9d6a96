#include "paddle/optimizer/LearningMethod.h"

#include <fmt/ranges.h>

#include <vector>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

void checkAdamW(const OptimizationConfig& config) {
  if (const double decay = config.weight_decay(); !std::isfinite(decay) || decay < 0)
    fail("AdamWOptimizer: weight_decay is {}; it must be finite, and 0 or more", decay);
  for (const auto& [name, beta] :
       {std::pair("beta1", config.adam_beta1()), std::pair("beta2", config.adam_beta2())}) {
    if (!(beta >= 0 && static_cast<float>(beta) < 1))
      fail("AdamWOptimizer: {} is {}; it must be from 0 to below 1", name, beta);
  }
  if (const double epsilon = config.adam_epsilon(); !std::isfinite(epsilon) || epsilon <= 0)
    fail("AdamWOptimizer: epsilon is {}; it must be finite and above 0", epsilon);
}

}  // namespace

LearningMethod learningMethod(const OptimizationConfig& config) {
  if (config.learning_method() == "adamw") checkAdamW(config);
  const auto rho = static_cast<float>(config.ada_rou());
  const auto epsilon = static_cast<float>(config.ada_epsilon());
  const auto beta1 = static_cast<float>(config.adam_beta1());
  const auto beta2 = static_cast<float>(config.adam_beta2());
  const double adamEpsilon = config.adam_epsilon();
  const auto adamCorrection = [=](double t, double /*mu*/) {
    return std::sqrt(1 - std::pow(beta2, t)) / (1 - std::pow(beta1, t));
  };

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
       .formula = method::Adam{beta1, beta2, static_cast<float>(adamEpsilon)},
       .history = PARAMETER_SECOND_MOMENTUM,
       .hasFirstMoment = true,
       .correction = adamCorrection},
      // Loshchilov and Hutter, 2019. Its ε is added after the bias correction of √A, and Adam's
      // before.
      {.name = "adamw",
       .formula = method::Adam{},
       .history = PARAMETER_SECOND_MOMENTUM,
       .hasFirstMoment = true,
       .weightDecay = config.weight_decay(),
       .correction = adamCorrection,
       .formulaAt =
           [=](double t) {
             const double scaled = adamEpsilon * std::sqrt(1 - std::pow(beta2, t));
             return method::Adam{beta1, beta2, static_cast<float>(scaled)};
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
