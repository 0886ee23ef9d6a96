#include "paddle/ops/image/Convolution.h"
#include "paddle/layers/dense/Mixed.h"
#include "paddle/layers/image/Geometry.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

/// The config gives a transposed convolution the sizes of the convolution that it transposes.
ConvolutionSettings convolutionSettings(const LayerContext& layer, const ConvConfig& config,
                                        int64_t filters, bool isTransposed, bool hasDepth = false) {
  const Window window = windowOf(layer, config, hasDepth);
  const int64_t channels = config.channels();
  const int64_t groups = config.groups();
  if (std::min({channels, filters, groups}) < 1 || channels % groups != 0 ||
      filters % groups != 0) {
    layer.fail("its {} channels and {} filters cannot be split into {} groups", channels, filters,
               groups);
  }
  return {isTransposed ? ConvolutionShape{window, filters, channels, groups}
                       : ConvolutionShape{window, channels, filters, groups},
          isTransposed};
}

/// v1 stores the weights of a transposed 3-D convolution with the input channels last.
Value withInputChannelsFirst(Value weights, const ConvolutionSettings& settings) {
  const int64_t groups = settings.shape.groups;
  return toNchw(reshape(weights, settings.shape.weightCount() / groups),
                settings.inputChannels() / groups);
}

template <bool kIsTransposed, bool kHasDepth = false>
Value convolutionLayer(LayerContext& layer) {
  const int64_t filters = layer.config().num_filters();
  std::vector<Value> summands;
  for (int i = 0; i < layer.inputCount(); ++i) {
    const ConvolutionSettings settings = convolutionSettings(
        layer, layer.config().inputs(i).conv_conf(), filters, kIsTransposed, kHasDepth);
    if (settings.outputSize() != layer.size())
      layer.fail("it has size {}, but its filters give {}", layer.size(), settings.outputSize());
    Value weights = layer.flatWeight(i, settings.shape.weightCount());
    if (kIsTransposed && kHasDepth) weights = withInputChannelsFirst(weights, settings);
    summands.push_back(convolution(layer.dense(i, settings.inputSize()), weights, settings));
  }
  const Value z = sum(summands);
  if (!layer.hasBias() || !layer.config().shared_biases()) return layer.withBias(z);
  return addChannelBias(z, layer.bias(filters), filters);
}

template <bool kIsTransposed>
Value convolutionProjection(LayerContext& layer, int input, const ProjectionConfig& config) {
  const ConvolutionSettings settings =
      convolutionSettings(layer, config.conv_conf(), config.num_filters(), kIsTransposed);
  return convolution(layer.dense(input, settings.inputSize()),
                     layer.flatWeight(input, settings.shape.weightCount()), settings);
}

template <bool kIsTransposed>
Value convolutionOperator(LayerContext& layer, const OperatorConfig& config) {
  ConvolutionSettings settings =
      convolutionSettings(layer, config.conv_conf(), config.num_filters(), kIsTransposed);
  settings.hasWeightsPerImage = true;
  return convolution(layer.dense(config.input_indices(0), settings.inputSize()),
                     layer.dense(config.input_indices(1), settings.shape.weightCount()), settings);
}

// v1 named a type after the library that ran it. Here they are all the same.
const LayerTypes kConvolutionTypes = {
    {"exconv", convolutionLayer<false>},       {"exconvt", convolutionLayer<true>},
    {"cudnn_conv", convolutionLayer<false>},   {"cudnn_convt", convolutionLayer<true>},
    {"mkldnn_conv", convolutionLayer<false>},  {"conv3d", convolutionLayer<false, true>},
    {"deconv3d", convolutionLayer<true, true>}};
const ProjectionTypes kConvolutionProjections = {{"conv", convolutionProjection<false>},
                                                 {"convt", convolutionProjection<true>}};
const OperatorTypes kConvolutionOperators = {{"conv", convolutionOperator<false>},
                                             {"convt", convolutionOperator<true>}};

}  // namespace
}  // namespace paddle
