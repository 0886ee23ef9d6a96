#include "paddle/ops/sequence/TokenTypes.h"
#include "paddle/layers/LayerContext.h"

namespace paddle {
namespace {

Value tokenTypeLayer(LayerContext& layer) {
  layer.requireLevel(0, SequenceLevel::kSequence);
  std::optional<int64_t> separator;
  if (layer.config().has_separator_id()) separator = layer.config().separator_id();
  if (separator && layer.size() < 2) layer.fail("with a separator its size must be 2 or more");
  return tokenTypes(layer.ids(0), separator, layer.size());
}

const LayerTypes kTokenTypeTypes = {{"token_type", tokenTypeLayer}};

}  // namespace
}  // namespace paddle
