#include "paddle/layers/LayerContext.h"
#include "paddle/layers/image/Geometry.h"
#include "paddle/ops/image/BatchNorm.h"
#include "paddle/ops/image/Lrn.h"

namespace paddle {
namespace {

BatchNormSettings::Statistics statisticsOf(const LayerContext& layer) {
  using enum BatchNormSettings::Statistics;
  const LayerConfig& config = layer.config();
  if (config.frozen_statistics()) return kMoving;
  if (layer.isTraining()) return kBatchAndUpdate;
  return !config.has_use_global_stats() || config.use_global_stats() ? kMoving : kBatchOnly;
}

/// The layer lists its input three times, once for each weight.
Value batchNormLayer(LayerContext& layer) {
  if (layer.inputCount() != 3)
    layer.fail("it needs three inputs: for its scale, moving mean and moving variance");
  const LayerConfig& config = layer.config();
  const int64_t channels = config.inputs(0).image_conf().channels();
  if (channels < 1 || layer.size() % channels != 0)
    layer.fail("its size, {}, cannot be split into {} channels", layer.size(), channels);

  return batchNorm(layer.dense(0, layer.size()),
                   {.scale = layer.flatWeight(0, channels),
                    .movingMean = layer.flatWeight(1, channels),
                    .movingVariance = layer.flatWeight(2, channels),
                    .shift = layer.hasBias() ? std::optional(layer.bias(channels)) : std::nullopt},
                   {.channels = channels,
                    .statistics = statisticsOf(layer),
                    .epsilon = static_cast<float>(config.epsilon()),
                    .kept = static_cast<float>(config.moving_average_fraction())});
}

Value normLayer(LayerContext& layer) {
  constexpr float kEpsilon = 1e-6;
  const NormConfig& config = layer.config().inputs(0).norm_conf();
  const auto [x, image] = imageInputFrom(layer, config);
  if (config.norm_type() == "cross-channel-norm")
    return l2NormalizeChannels(x, image.channels, layer.weight(0, image.channels, 1), kEpsilon);
  if (config.norm_type() != "cmrnorm-projection")
    layer.fail("unknown norm_type '{}'", config.norm_type());
  if (config.size() < 1) layer.fail("its window must have a size of 1 or more");

  // The config parser has already divided the scale by the size, except for mkldnn_lrn.
  const double divisor = layer.config().type() == "mkldnn_lrn" ? config.size() : 1;
  const LrnSettings norm{config.size(), static_cast<float>(config.scale() / divisor),
                         static_cast<float>(config.pow())};
  return lrn(x, image.channels, norm);
}

const LayerTypes kImageNormTypes = {{"batch_norm", batchNormLayer},
                                    {"cudnn_batch_norm", batchNormLayer},
                                    {"mkldnn_batch_norm", batchNormLayer},
                                    {"norm", normLayer},
                                    {"mkldnn_lrn", normLayer}};

}  // namespace
}  // namespace paddle
