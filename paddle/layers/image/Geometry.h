#pragma once

#include "paddle/kernels/ImageShapes.h"
#include "paddle/layers/LayerContext.h"

// Reads image shapes and sliding windows from a layer's config, and checks them.

namespace paddle {

struct Images {
  Value value;
  ImageShape shape;
};

/// The shape of input 0. If it declares no height and width, it is assumed to be nearly square.
ImageShape inputImageShape(const LayerContext& layer, int64_t channels);

/// Input 0, which must have this shape.
Images imageInput(const LayerContext& layer, const ImageShape& shape);

/// Input 0, with the shape that an ImageConfig or a NormConfig gives.
template <class Config>
Images imageInputFrom(const LayerContext& layer, const Config& config) {
  const int64_t width = config.img_size();
  return imageInput(
      layer, {config.channels(), config.has_img_size_y() ? config.img_size_y() : width, width});
}

// A layer without depth ignores the `_z` fields, whose defaults include a padding of 1.

Window windowOf(const LayerContext& layer, const ConvConfig& config, bool hasDepth);
Window windowOf(const LayerContext& layer, const PoolConfig& config, bool hasDepth);

}  // namespace paddle
