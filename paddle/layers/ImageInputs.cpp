#include "paddle/layers/ImageInputs.h"

namespace paddle {

Images imagesOf(const LayerContext& layer, const ImageShape& shape) {
  if (std::min({shape.channels, shape.height, shape.width}) < 1) {
    layer.fail("it cannot read images of {} channels, height {} and width {}", shape.channels,
               shape.height, shape.width);
  }
  return {layer.dense(0, shape.size()), shape};
}

}  // namespace paddle
