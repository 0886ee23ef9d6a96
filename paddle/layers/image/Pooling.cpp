#include "paddle/ops/image/Pooling.h"
#include "paddle/layers/image/Geometry.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/image/MaxUnpool.h"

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

/// Input 1 is the max pooling to undo.
Value upsampleLayer(LayerContext& layer) {
  constexpr int64_t kMaxPixels = int64_t{1} << 24;  // The indices are floats.
  const LayerConfig& pooling = layer.inputConfig(1);
  const std::optional<Value> indices = maxPoolIndices(*layer.any(1).graph, pooling.name());
  if (!indices || pooling.inputs_size() != 1 || !pooling.inputs(0).has_pool_conf())
    layer.fail("its second input '{}' must be a max pooling", pooling.name());
  const PoolConfig& config = pooling.inputs(0).pool_conf();
  const PoolingShape shape{windowOf(layer, config, /*hasDepth=*/false), config.channels()};
  const Window& window = shape.window;
  if (indices->width() != window.outputPixels() * shape.channels || pooling.type() == "pool3d")
    layer.fail("its second input '{}' must be a 2-D pooling", pooling.name());
  if (window.inputPixels() > kMaxPixels) {
    layer.fail("'{}' pools {} pixels in each channel; the limit is {}", pooling.name(),
               window.inputPixels(), kMaxPixels);
  }

  const auto lastOf = [](const WindowAxis& axis) {
    return std::min(axis.input, (axis.output - 1) * axis.stride - axis.padding + axis.size) - 1;
  };
  const int64_t pixels = static_cast<int64_t>(layer.config().size()) / shape.channels;
  if (pixels < 1 || lastOf(window.y) * window.x.input + lastOf(window.x) >= pixels) {
    layer.fail("its {} pixels are too few for the image of {} x {} that '{}' pools", pixels,
               window.y.input, window.x.input, pooling.name());
  }
  return maxUnpool(layer.dense(0, indices->width()), *indices, shape, pixels);
}

const LayerTypes kImagePoolingTypes = {{"pool", poolLayer<false>},
                                       {"mkldnn_pool", poolLayer<false>},
                                       {"pool3d", poolLayer<true>},
                                       {"spp", sppLayer},
                                       {"upsample", upsampleLayer}};

}  // namespace
}  // namespace paddle
