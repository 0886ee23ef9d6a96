#include "paddle/graph/ops/ImagePooling.h"
#include "paddle/layers/Windows.h"

namespace paddle {
namespace {

PoolingShape::Rule poolingRuleOf(const LayerContext& layer, const PoolConfig& config,
                                 bool hasDepth) {
  using enum PoolingShape::Rule;
  const std::string& type = config.pool_type();
  if (type == "max-projection" || type == "max-pool-with-mask" || type == "cudnn-max-pool")
    return hasDepth ? kFirstMax : kMax;
  if (type == "avg-projection") {
    const bool countsPadding = config.has_exclude_mode() && !config.exclude_mode() && !hasDepth;
    return countsPadding ? kAverageOfWindow : kAverage;
  }
  if (type == "cudnn-avg-pool") return kAverage;
  if (type == "cudnn-avg-incl-pad-pool") return kAverageOfWindow;
  layer.fail("unknown pool_type '{}'", type);
}

template <bool kHasDepth>
Value imagePooling(LayerContext& layer) {
  if (layer.inputCount() != 1) layer.fail("it takes one input, and has {}", layer.inputCount());
  const PoolConfig& config = layer.config().inputs(0).pool_conf();
  const PoolingShape shape{windowOf(layer, config, kHasDepth), config.channels(),
                           poolingRuleOf(layer, config, kHasDepth)};
  return poolImages(layer.dense(0, shape.window.cells() * shape.channels), shape);
}

const LayerTypes kImagePoolingTypes = {{"pool", imagePooling<false>},
                                       {"mkldnn_pool", imagePooling<false>},
                                       {"pool3d", imagePooling<true>}};

}  // namespace
}  // namespace paddle
