#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

Value repeat(LayerContext& layer) {
  const int64_t times = layer.config().num_filters();
  if (times < 1) layer.fail("it must repeat its input at least once");
  const Value x = layer.sized(0);
  return layer.config().user_arg() == "as_col_vec" ? repeatEachColumn(x, times)
                                                   : repeatWhole(x, times);
}

Value resize(LayerContext& layer) {
  if (layer.size() < 1) layer.fail("its size must be 1 or more");
  return withRowsOf(layer.size(), layer.dense(0));
}

Value transpose(LayerContext& layer) { return transposed(layer.dense(0), layer.size()); }

const LayerTypes kShapeTypes = {
    {"featmap_expand", repeat}, {"resize", resize}, {"trans", transpose}};

}  // namespace
}  // namespace paddle
