#include "paddle/layers/image/ImageInputs.h"
#include "paddle/layers/image/Windows.h"
#include "paddle/ops/dense/Columns.h"
#include "paddle/ops/image/Pooling.h"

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

/// Level l pools each side into 2^l bins, and the levels lie side by side.
Value pyramidPooling(LayerContext& layer) {
  constexpr uint32_t kTallest = 12;
  const SppConfig& config = layer.config().inputs(0).spp_conf();
  const auto [x, image] = imagesDescribedBy(layer, config.image_conf());
  if (config.pyramid_height() < 1 || config.pyramid_height() > kTallest)
    layer.fail("pyramid_height must be from 1 to {}, not {}", kTallest, config.pyramid_height());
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
    levels.push_back(poolImages(x, {window, image.channels, rule}));
  }
  return concat(levels);
}

const LayerTypes kImagePoolingTypes = {{"pool", imagePooling<false>},
                                       {"mkldnn_pool", imagePooling<false>},
                                       {"pool3d", imagePooling<true>},
                                       {"spp", pyramidPooling}};

}  // namespace
}  // namespace paddle
