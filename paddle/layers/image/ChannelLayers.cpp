#include "paddle/layers/image/ImageInputs.h"
#include "paddle/ops/image/AcrossChannels.h"

namespace paddle {
namespace {

Value channelNorm(LayerContext& layer) {
  constexpr float kEpsilon = 1e-6;
  const NormConfig& config = layer.config().inputs(0).norm_conf();
  const auto [x, image] = imagesDescribedBy(layer, config);
  if (config.norm_type() == "cross-channel-norm")
    return normalizeEachCell(x, image.channels, layer.weight(0, image.channels, 1), kEpsilon);
  if (config.norm_type() != "cmrnorm-projection")
    layer.fail("unknown norm_type '{}'", config.norm_type());
  if (config.size() < 1) layer.fail("its window must have a size of 1 or more");

  // The config has divided the scale by the size already, but for this type.
  const double divisor = layer.config().type() == "mkldnn_lrn" ? config.size() : 1;
  const LrnSettings norm{config.size(), static_cast<float>(config.scale() / divisor),
                         static_cast<float>(config.pow())};
  return lrn(x, image.channels, norm);
}

Value maxOutLayer(LayerContext& layer) {
  const MaxOutConfig& config = layer.config().inputs(0).maxout_conf();
  const auto [x, image] = imagesDescribedBy(layer, config.image_conf());
  if (config.groups() < 1 || image.channels % config.groups() != 0)
    layer.fail("its {} channels do not make groups of {}", image.channels, config.groups());
  return maxout(x, image.channels, config.groups());
}

const LayerTypes kChannelTypes = {
    {"norm", channelNorm}, {"mkldnn_lrn", channelNorm}, {"maxout", maxOutLayer}};

}  // namespace
}  // namespace paddle
