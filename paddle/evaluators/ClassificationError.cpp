#include "paddle/evaluators/WeightedMean.h"
#include "paddle/graph/ops/Classification.h"

namespace paddle {
namespace {

std::unique_ptr<Evaluator> classificationError(EvaluatorContext& evaluator) {
  const Value scores = evaluator.dense(0);
  if (evaluator.any(1).type().kind != Kind::kId)
    evaluator.fail("dense and sparse labels are not built yet");
  const int topK = evaluator.config().top_k();
  if (topK < 1 || topK > scores.width()) {
    evaluator.fail("top_k is {}; it must be from 1 to the input's size, {}", topK, scores.width());
  }
  return weightedMean(
      topK == 1 ? evaluator.config().name() : fmt::format("top_{}_error", topK),
      missesTopK(scores, evaluator.labels(1, scores), topK),
      evaluator.inputCount() > 2 ? std::optional(evaluator.dense(2, 1)) : std::nullopt);
}

const EvaluatorTypes kTypes = {{"classification_error", classificationError}};

}  // namespace
}  // namespace paddle
