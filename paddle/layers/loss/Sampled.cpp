#include "paddle/layers/LayerContext.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/loss/SampledLosses.h"

namespace paddle {
namespace {

/// The features are the leading inputs that have a parameter, and the label follows them.
ClassScorer classScorer(LayerContext& layer, int64_t rows) {
  ClassScorer scorer;
  for (int i = 0; i < layer.inputCount(); ++i) {
    if (i > 0 && !layer.config().inputs(i).has_input_parameter_name()) break;
    scorer.features.push_back(layer.sized(i));
    scorer.weights.push_back(layer.weight(i, rows, scorer.features.back().width()));
  }
  if (layer.hasBias()) scorer.bias = layer.bias(rows);
  return scorer;
}

Value hsigmoidLayer(LayerContext& layer) {
  const auto classes = static_cast<int32_t>(layer.config().num_classes());
  const ClassScorer scorer = classScorer(layer, classes - 1);
  const Value labels = classIds(layer, static_cast<int>(scorer.features.size()), classes);
  return addObjective(layer, hierarchicalSoftmaxLoss(scorer, labels, classes));
}

Value nceLayer(LayerContext& layer) {
  const LayerConfig& config = layer.config();
  layer.takeActivation();  // The op applies the sigmoid to the class scores.
  const auto& distribution = config.neg_sampling_dist();
  const auto classes = static_cast<int32_t>(config.num_classes());
  if (!distribution.empty() && distribution.size() != classes)
    layer.fail("its noise distribution has {} entries for {} classes", distribution.size(),
               classes);

  const ClassScorer scorer = classScorer(layer, classes);
  const int label = static_cast<int>(scorer.features.size());
  const TensorType type = layer.any(label).type();
  if (type.isSparse() && type.width > classes)
    layer.fail("its label has size {}, but num_classes is {}", type.width, classes);
  const Value labels = type.isSparse() ? layer.any(label) : classIds(layer, label, classes);
  const NoiseDistribution noise{
      classes, config.num_neg_samples(), {distribution.begin(), distribution.end()}};
  return addObjective(layer, nceLoss(scorer, labels, noise), label + 1);
}

const LayerTypes kSampledTypes = {{"hsigmoid", hsigmoidLayer}, {"nce", nceLayer}};

}  // namespace
}  // namespace paddle
