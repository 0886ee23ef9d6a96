#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Ids.h"

namespace paddle {
namespace {

Value maxId(LayerContext& layer) { return argmax(layer.dense(0)); }

Value samplingId(LayerContext& layer) { return multinomial(layer.dense(0)); }

Value isEndOfSequence(LayerContext& layer) {
  return matchId(layer.ids(0), layer.config().eos_id());
}

/// Each row comes from the candidate that its id names.
Value multiplex(LayerContext& layer) {
  const int count = layer.inputCount() - 1;
  if (count < 2) layer.fail("it needs at least 2 candidates, and has {}", count);
  const Value ids = layer.ids(
      0, {.count = count,
          .reason = fmt::format("layer '{}' has {} candidates", layer.config().name(), count)});
  std::vector<Value> terms;
  terms.reserve(count);
  for (int id = 0; id < count; ++id)
    terms.push_back(rowsWithId(ids, id, layer.dense(id + 1, layer.size())));
  return sum(terms);
}

const LayerTypes kIdTypes = {{"maxid", maxId},
                             {"sampling_id", samplingId},
                             {"eos_id", isEndOfSequence},
                             {"multiplex", multiplex}};

}  // namespace
}  // namespace paddle
