#include "paddle/layers/LayerContext.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/Softmax.h"
#include "paddle/ops/loss/SequenceLosses.h"

namespace paddle {
namespace {

Value crfWeights(LayerContext& layer, Value x) {
  return layer.weight(kPrediction, x.width() + 2, x.width());
}

Value crfLayer(LayerContext& layer) {
  const Value x = sequencePrediction(layer);
  return addObjective(layer, crfLoss(x, layer.labels(kLabel, x), crfWeights(layer, x)), kWeight);
}

/// The best path, as ids. With a label it also has a dense value, which is 1 where the two differ.
Value crfDecodingLayer(LayerContext& layer) {
  const Value x = sequencePrediction(layer);
  const Value path = viterbiDecode(x, crfWeights(layer, x));
  if (layer.inputCount() == 1) return path;
  const Value label = toFloat(layer.labels(kLabel, x));
  return withIds(greaterThan(map(fn::Abs{}, toFloat(path) - label), 0), path);
}

/// CTC on probabilities. The blank is the last class.
Value ctcLayer(LayerContext& layer) {
  const Value p = sequencePrediction(layer);
  const auto blank = static_cast<int32_t>(p.width() - 1);
  return addObjective(
      layer, ctcLoss(p, classIds(layer, kLabel, blank), blank, layer.config().norm_by_times()));
}

/// CTC on logits. The config names the blank.
Value warpCtcLayer(LayerContext& layer) {
  sequencePrediction(layer);
  const Value p = softmax(layer.dense(kPrediction, layer.size()));
  const int64_t blank = layer.config().blank();
  if (blank >= p.width())
    layer.fail("blank is {}; it must be below its size, {}", blank, p.width());
  return addObjective(layer, ctcLoss(p, layer.labels(kLabel, p), static_cast<int32_t>(blank),
                                     layer.config().norm_by_times()));
}

Value crossEntropyOverBeamLayer(LayerContext& layer) {
  std::vector<Value> choices;
  for (int i = 0; i < layer.inputCount(); i += 3) {
    const Value scores = layer.dense(i, 1);
    const SequenceLevel level = i == 0 ? SequenceLevel::kSequence : SequenceLevel::kNested;
    if (scores.type().level != level) layer.failKind(i, describe(TensorKind::kDense, level));
    choices.insert(choices.end(), {scores, layer.dense(i + 1), layer.ids(i + 2)});
  }
  return objective(crossEntropyOverBeam(choices), 1);
}

const LayerTypes kStructuredTypes = {{"crf", crfLayer},
                                     {"crf_decoding", crfDecodingLayer},
                                     {"ctc", ctcLayer},
                                     {"warp_ctc", warpCtcLayer},
                                     {"cross_entropy_over_beam", crossEntropyOverBeamLayer}};

}  // namespace
}  // namespace paddle
