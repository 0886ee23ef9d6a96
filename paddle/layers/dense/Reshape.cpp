#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

Value repeatLayer(LayerContext& layer) {
  const int64_t times = layer.config().num_filters();
  if (times < 1) layer.fail("it must repeat its input at least once");
  const Value x = layer.sized(0);
  return layer.config().user_arg() == "as_col_vec" ? repeatInterleave(x, times) : tile(x, times);
}

Value resizeLayer(LayerContext& layer) {
  if (layer.size() < 1) layer.fail("its size must be 1 or more");
  return reshape(layer.dense(0), layer.size());
}

Value transLayer(LayerContext& layer) { return transpose(layer.dense(0), layer.size()); }

const LayerTypes kReshapeTypes = {
    {"featmap_expand", repeatLayer}, {"resize", resizeLayer}, {"trans", transLayer}};

}  // namespace
}  // namespace paddle
