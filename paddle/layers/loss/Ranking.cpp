#include "paddle/layers/LayerContext.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/loss/ElementwiseLosses.h"
#include "paddle/ops/loss/SequenceLosses.h"

namespace paddle {
namespace {

/// RankNet's pairwise loss: the cross entropy of σ(left − right) and the label.
Value rankCostLayer(LayerContext& layer) {
  const Value margin = layer.dense(0, 1) - layer.dense(1, 1);
  return addObjective(layer, logisticLoss(margin, numericLabel(layer, 2)), 3);
}

Value lambdaCostLayer(LayerContext& layer) {
  sequencePrediction(layer);
  const int topK = layer.config().ndcg_num();
  if (topK < 1) layer.fail("NDCG_num is {}; it must be 1 or more", topK);
  return objective(lambdaRank(layer.dense(kPrediction, 1), layer.dense(kLabel, 1), topK,
                              layer.config().max_sort_size()),
                   1);
}

/// Outputs 0. The evaluator of the same type does the work.
Value validationLayer(LayerContext& layer) { return fullLike(layer.dense(kPrediction), 1, 0); }

const LayerTypes kRankingTypes = {{"rank-cost", rankCostLayer},
                                  {"lambda_cost", lambdaCostLayer},
                                  {"auc-validation", validationLayer},
                                  {"pnpair-validation", validationLayer}};

}  // namespace
}  // namespace paddle
