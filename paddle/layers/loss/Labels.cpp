#include "paddle/layers/loss/Labels.h"

#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/SparseOps.h"

namespace paddle {

Value targetFor(const InputReader& reader, int i, Value prediction) {
  const int64_t width = prediction.width();
  if (reader.any(i).type().isSparse()) return toDense(reader.sparse(i, width), width);
  return stopGradient(reader.dense(i, width));
}

Value multiHotLabel(const InputReader& reader, int i, Value prediction, float threshold) {
  const TensorType type = reader.any(i).type();
  const int64_t width = prediction.width();
  if (type.isSparse()) return toDense(reader.sparse(i, width), width, /*onesOnly=*/true);
  if (type.isDense()) return greaterThan(targetFor(reader, i, prediction), threshold);
  return toDense(reader.labels(i, prediction), width);
}

Value numericLabel(const InputReader& reader, int i) {
  if (reader.any(i).type().kind == TensorKind::kId) return toFloat(reader.any(i));
  return stopGradient(reader.dense(i, 1));
}

Value lastColumn(const InputReader& reader, int i) {
  const Value x = reader.sized(i);
  return sliceColumns(x, {x.width() - 1, x.width()});
}

Value classIds(const LayerContext& layer, int i, int64_t classes) {
  return layer.ids(
      i, {.count = classes,
          .reason = fmt::format("layer '{}' has {} classes", layer.config().name(), classes)});
}

Value addObjective(const LayerContext& layer, Value costs, std::optional<int> weight) {
  if (weight && *weight < layer.inputCount()) costs = costs * stopGradient(layer.dense(*weight, 1));
  return objective(costs, static_cast<float>(layer.config().coeff()));
}

Value prediction(LayerContext& layer) {
  return layer.any(kLabel).type().isDense() ? layer.dense(kPrediction) : layer.sized(kPrediction);
}

Value sequencePrediction(LayerContext& layer) {
  layer.requireLevel(kPrediction, SequenceLevel::kSequence);
  if (layer.inputCount() > kLabel) layer.requireLevel(kLabel, SequenceLevel::kSequence);
  return layer.sized(kPrediction);
}

}  // namespace paddle
