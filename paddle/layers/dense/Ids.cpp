#include "paddle/ops/dense/Ids.h"
#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Reductions.h"

namespace paddle {
namespace {

Value maxIdLayer(LayerContext& layer) { return argmax(layer.dense(0)); }

Value samplingIdLayer(LayerContext& layer) { return multinomial(layer.dense(0)); }

Value eosLayer(LayerContext& layer) { return equalsId(layer.ids(0), layer.config().eos_id()); }

/// Row i is that of the candidate input that id i selects.
Value multiplexLayer(LayerContext& layer) {
  const int count = layer.inputCount() - 1;
  if (count < 2) layer.fail("it needs at least 2 candidates, and has {}", count);
  const Value ids = layer.ids(
      0, {.count = count,
          .reason = fmt::format("layer '{}' has {} candidates", layer.config().name(), count)});
  std::vector<Value> summands;
  summands.reserve(count);
  for (int id = 0; id < count; ++id)
    summands.push_back(maskRowsById(ids, id, layer.dense(id + 1, layer.size())));
  return sum(summands);
}

const LayerTypes kIdTypes = {{"maxid", maxIdLayer},
                             {"sampling_id", samplingIdLayer},
                             {"eos_id", eosLayer},
                             {"multiplex", multiplexLayer}};

}  // namespace
}  // namespace paddle
