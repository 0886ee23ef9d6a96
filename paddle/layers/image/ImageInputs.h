#pragma once

#include "paddle/layers/LayerContext.h"
#include "paddle/tensor/ImageShape.h"

namespace paddle {

struct Images {
  Value value;
  ImageShape shape;
};

/// That of input 0. One that has no height and width is taken to be nearly square.
ImageShape shapeOfInput(const LayerContext& layer, int64_t channels);

/// Input 0, which must have this shape.
Images imagesOf(const LayerContext& layer, const ImageShape& shape);

/// The same with the shape in an ImageConfig or a NormConfig.
template <class Config>
Images imagesDescribedBy(const LayerContext& layer, const Config& config) {
  const int64_t width = config.img_size();
  return imagesOf(
      layer, {config.channels(), config.has_img_size_y() ? config.img_size_y() : width, width});
}

}  // namespace paddle
