#include "paddle/layers/LayerContext.h"
#include "paddle/ops/image/BatchNorm.h"

namespace paddle {
namespace {

BatchNormSettings::Statistics statisticsOf(const LayerContext& layer) {
  using enum BatchNormSettings::Statistics;
  if (layer.isTraining()) return kLearn;
  const LayerConfig& config = layer.config();
  return !config.has_use_global_stats() || config.use_global_stats() ? kMoving : kOfBatch;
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

const LayerTypes kBatchNormTypes = {{"batch_norm", batchNormLayer},
                                    {"cudnn_batch_norm", batchNormLayer},
                                    {"mkldnn_batch_norm", batchNormLayer}};

}  // namespace
}  // namespace paddle
