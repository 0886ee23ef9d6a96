#include "paddle/layers/image/ImageInputs.h"

#include <cmath>

namespace paddle {

ImageShape shapeOfInput(const LayerContext& layer, int64_t channels) {
  const LayerConfig& input = layer.inputConfig(0);
  if (input.height() > 0 && input.width() > 0)
    return {channels, static_cast<int64_t>(input.height()), static_cast<int64_t>(input.width())};
  const int64_t cells = static_cast<int64_t>(input.size()) / std::max<int64_t>(channels, 1);
  const auto width = std::max<int64_t>(static_cast<int64_t>(std::sqrt(cells)), 1);
  return {channels, cells / width, width};
}

Images imagesOf(const LayerContext& layer, const ImageShape& shape) {
  if (std::min({shape.channels, shape.height, shape.width}) < 1) {
    layer.fail("it cannot read images of {} channels, height {} and width {}", shape.channels,
               shape.height, shape.width);
  }
  return {layer.dense(0, shape.size()), shape};
}

}  // namespace paddle
