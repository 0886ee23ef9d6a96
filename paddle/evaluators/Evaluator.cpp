#include "paddle/evaluators/Evaluator.h"

namespace paddle {

std::unique_ptr<Evaluator> makeEvaluator(const EvaluatorConfig& config, Lowering& lowering) {
  lowering.graph().origin = {"evaluator", config.name()};
  EvaluatorContext context(lowering, config);
  const EvaluatorFunction* function = Registry<EvaluatorFunction>::find(config.type());
  if (!function) context.fail("evaluators of type '{}' are not built yet", config.type());
  return (*function)(context);
}

}  // namespace paddle
