#include "paddle/ops/attention/Attention.h"

#include "paddle/layers/LayerContext.h"
#include "paddle/ops/attention/Positions.h"
#include "paddle/ops/attention/Rotary.h"

namespace paddle {
namespace {

Value positionLayer(LayerContext& layer) {
  layer.requireLevel(0, SequenceLevel::kSequence);
  const int64_t first = layer.config().first_position();
  if (first >= layer.size() || layer.size() > INT32_MAX)
    layer.fail("positions cannot run from {} to below {}", first, layer.size());
  return positions(layer.any(0), static_cast<int32_t>(first), static_cast<int32_t>(layer.size()));
}

Value rotaryLayer(LayerContext& layer) {
  const Value x = layer.sequence(0);
  const auto& frequencies = layer.config().rotary_frequencies();
  if (frequencies.empty() || x.width() % (2 * frequencies.size()) != 0)
    layer.fail("its size, {}, is not whole heads of {} pairs", x.width(), frequencies.size());
  return rotary(x, {frequencies.begin(), frequencies.end()});
}

Value attentionLayer(LayerContext& layer) {
  const LayerConfig& config = layer.config();
  if (layer.inputCount() != 3) layer.fail("it needs a query, a key and a value");
  const Value queries = layer.sequence(0);
  const int64_t heads = config.num_heads();
  const int64_t keyHeads = config.has_num_kv_heads() ? config.num_kv_heads() : heads;
  if (heads == 0 || keyHeads == 0 || queries.width() % heads != 0 || heads % keyHeads != 0)
    layer.fail("a query of size {} cannot have {} heads over {} key heads", queries.width(), heads,
               keyHeads);
  const Value keys = layer.sequence(1, queries.width() / heads * keyHeads);
  const Value values = layer.sequence(2, keys.width());
  if (keys.type().level != queries.type().level || values.type().level != queries.type().level)
    layer.fail("its query, key and value must all be nested sequences, or none of them");
  const auto rate = static_cast<float>(config.attention_drop_rate());
  if (!(rate >= 0 && rate < 1)) layer.fail("drop_rate is {}; it must be from 0 to below 1", rate);
  return attention(queries, keys, values, {heads, config.causal(), layer.isTraining() ? rate : 0});
}

const LayerTypes kAttentionTypes = {
    {"position", positionLayer}, {"rotary", rotaryLayer}, {"attention", attentionLayer}};

}  // namespace
}  // namespace paddle
