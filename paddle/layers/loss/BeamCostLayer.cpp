#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/loss/BeamLoss.h"

namespace paddle {
namespace {

Value beamCost(LayerContext& layer) {
  std::vector<Value> choices;
  for (int i = 0; i < layer.inputCount(); i += 3) {
    const Value scores = layer.dense(i, 1);
    const Level level = i == 0 ? Level::kSequence : Level::kNested;
    if (scores.type().level != level) layer.failKind(i, describe(Kind::kDense, level));
    choices.insert(choices.end(), {scores, layer.dense(i + 1), layer.ids(i + 2)});
  }
  return objective(crossEntropyOverBeam(choices), 1);
}

const LayerTypes kBeamCostTypes = {{"cross_entropy_over_beam", beamCost}};

}  // namespace
}  // namespace paddle
