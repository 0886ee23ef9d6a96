#include "paddle/ops/image/Pooling.h"
#include "paddle/layers/image/Geometry.h"
#include "paddle/ops/dense/Shape.h"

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
Value poolLayer(LayerContext& layer) {
  if (layer.inputCount() != 1) layer.fail("it takes one input, and has {}", layer.inputCount());
  const PoolConfig& config = layer.config().inputs(0).pool_conf();
  const PoolingShape shape{windowOf(layer, config, kHasDepth), config.channels(),
                           poolingRuleOf(layer, config, kHasDepth)};
  return pool(layer.dense(0, shape.window.inputPixels() * shape.channels), shape);
}

/// Spatial pyramid pooling (He et al., 2014): level l pools each axis into 2^l bins, and the levels
/// are concatenated.
Value sppLayer(LayerContext& layer) {
  constexpr uint32_t kMaxHeight = 12;
  const SppConfig& config = layer.config().inputs(0).spp_conf();
  const auto [x, image] = imageInputFrom(layer, config.image_conf());
  if (config.pyramid_height() < 1 || config.pyramid_height() > kMaxHeight)
    layer.fail("pyramid_height must be from 1 to {}, not {}", kMaxHeight, config.pyramid_height());
  PoolConfig pooling;
  pooling.set_pool_type(config.pool_type());
  const PoolingShape::Rule rule = poolingRuleOf(layer, pooling, /*hasDepth=*/false);

  std::vector<Value> levels;
  for (int64_t bins = 1; levels.size() < config.pyramid_height(); bins *= 2) {
    const auto axis = [&](int64_t extent) {
      const int64_t size = (extent + bins - 1) / bins;
      return WindowAxis{extent, bins, size, size, (size * bins - extent + 1) / 2};
    };
    const Window window{.y = axis(image.height), .x = axis(image.width)};
    levels.push_back(pool(x, {window, image.channels, rule}));
  }
  return concat(levels);
}

const LayerTypes kImagePoolingTypes = {{"pool", poolLayer<false>},
                                       {"mkldnn_pool", poolLayer<false>},
                                       {"pool3d", poolLayer<true>},
                                       {"spp", sppLayer}};

}  // namespace
}  // namespace paddle
