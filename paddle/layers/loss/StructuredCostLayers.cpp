#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Classification.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/loss/Crf.h"
#include "paddle/ops/loss/Ctc.h"
#include "paddle/ops/loss/LambdaRank.h"
#include "paddle/ops/loss/SampledLosses.h"

namespace paddle {
namespace {

/// For a layer whose first input, and its label if it has one, must be sequences.
Value scoreSequence(LayerContext& layer) {
  layer.requireLevel(kPrediction, Level::kSequence);
  if (layer.inputCount() > kLabel) layer.requireLevel(kLabel, Level::kSequence);
  return layer.sized(kPrediction);
}

Value lambdaCost(LayerContext& layer) {
  scoreSequence(layer);
  const int topK = layer.config().ndcg_num();
  if (topK < 1) layer.fail("NDCG_num is {}; it must be 1 or more", topK);
  return objective(lambdaRank(layer.dense(kPrediction, 1), layer.dense(kLabel, 1), topK,
                              layer.config().max_sort_size()),
                   1);
}

Value crfWeights(LayerContext& layer, Value x) {
  return layer.weight(kPrediction, x.width() + 2, x.width());
}

Value crf(LayerContext& layer) {
  const Value x = scoreSequence(layer);
  return minimize(layer, crfCost(x, layer.labels(kLabel, x), crfWeights(layer, x)), kWeight);
}

/// The best path. With a label it has a value too, which is 1 where the two differ.
Value crfDecoding(LayerContext& layer) {
  const Value x = scoreSequence(layer);
  const Value path = crfBestPath(x, crfWeights(layer, x));
  if (layer.inputCount() == 1) return path;
  const Value label = asNumbers(layer.labels(kLabel, x));
  return withIds(exceeds(map(fn::Abs{}, asNumbers(path) - label), 0), path);
}

/// Over probabilities, of which the last is the blank's.
Value ctc(LayerContext& layer) {
  const Value p = scoreSequence(layer);
  const auto blank = static_cast<int32_t>(p.width() - 1);
  return minimize(
      layer, ctcCost(p, classIds(layer, kLabel, blank), blank, layer.config().norm_by_times()));
}

/// Over logits, with the blank anywhere.
Value warpCtc(LayerContext& layer) {
  scoreSequence(layer);
  const Value p = softmax(layer.dense(kPrediction, layer.size()));
  const int64_t blank = layer.config().blank();
  if (blank >= p.width())
    layer.fail("blank is {}; it must be below its size, {}", blank, p.width());
  return minimize(layer, ctcCost(p, layer.labels(kLabel, p), static_cast<int32_t>(blank),
                                 layer.config().norm_by_times()));
}

/// The features are the leading inputs that have a parameter, and the label follows them.
TableScorer tableScorer(LayerContext& layer, int64_t rows) {
  TableScorer scorer;
  for (int i = 0; i < layer.inputCount(); ++i) {
    if (i > 0 && !layer.config().inputs(i).has_input_parameter_name()) break;
    scorer.features.push_back(layer.sized(i));
    scorer.tables.push_back(layer.weight(i, rows, scorer.features.back().width()));
  }
  if (layer.hasBias()) scorer.bias = layer.bias(rows);
  return scorer;
}

Value hsigmoid(LayerContext& layer) {
  const auto classes = static_cast<int32_t>(layer.config().num_classes());
  const TableScorer scorer = tableScorer(layer, classes - 1);
  const Value labels = classIds(layer, static_cast<int>(scorer.features.size()), classes);
  return minimize(layer, hierarchicalSigmoid(scorer, labels, classes));
}

Value nce(LayerContext& layer) {
  const LayerConfig& config = layer.config();
  layer.takeActivation();  // It is the sigmoid of the class scores.
  const auto& distribution = config.neg_sampling_dist();
  const auto classes = static_cast<int32_t>(config.num_classes());
  if (!distribution.empty() && distribution.size() != classes)
    layer.fail("its noise distribution has {} entries for {} classes", distribution.size(),
               classes);

  const TableScorer scorer = tableScorer(layer, classes);
  const int label = static_cast<int>(scorer.features.size());
  const Type type = layer.any(label).type();
  if (type.isSparse() && type.width > classes)
    layer.fail("its label has size {}, but num_classes is {}", type.width, classes);
  const Value labels = type.isSparse() ? layer.any(label) : classIds(layer, label, classes);
  const Noise noise{classes, config.num_neg_samples(), {distribution.begin(), distribution.end()}};
  return minimize(layer, noiseContrastiveCost(scorer, labels, noise), label + 1);
}

const LayerTypes kStructuredCostTypes = {{"lambda_cost", lambdaCost},
                                         {"crf", crf},
                                         {"crf_decoding", crfDecoding},
                                         {"ctc", ctc},
                                         {"warp_ctc", warpCtc},
                                         {"hsigmoid", hsigmoid},
                                         {"nce", nce}};

}  // namespace
}  // namespace paddle
