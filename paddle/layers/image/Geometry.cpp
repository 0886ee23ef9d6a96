#include "paddle/layers/image/Geometry.h"

#include <algorithm>
#include <cmath>

namespace paddle {
namespace {

void checkWindow(const LayerContext& layer, const Window& window) {
  for (const WindowAxis& axis : window.axes()) {
    if (std::min({axis.input, axis.output, axis.size, axis.stride, axis.dilation}) > 0) continue;
    layer.fail(
        "a window of {} with stride {} and dilation {} is to take {} places along {} cells; all "
        "must be 1 or more",
        axis.size, axis.stride, axis.dilation, axis.output, axis.input);
  }
}

}  // namespace

ImageShape inputImageShape(const LayerContext& layer, int64_t channels) {
  const LayerConfig& input = layer.inputConfig(0);
  if (input.height() > 0 && input.width() > 0)
    return {channels, static_cast<int64_t>(input.height()), static_cast<int64_t>(input.width())};
  const int64_t pixels = static_cast<int64_t>(input.size()) / std::max<int64_t>(channels, 1);
  const auto width = std::max<int64_t>(static_cast<int64_t>(std::sqrt(pixels)), 1);
  return {channels, pixels / width, width};
}

Images imageInput(const LayerContext& layer, const ImageShape& shape) {
  if (std::min({shape.channels, shape.height, shape.width}) < 1) {
    layer.fail("it cannot read images of {} channels, height {} and width {}", shape.channels,
               shape.height, shape.width);
  }
  return {layer.dense(0, shape.size()), shape};
}

Window windowOf(const LayerContext& layer, const ConvConfig& c, bool hasDepth) {
  Window window{
      .y = {c.has_img_size_y() ? c.img_size_y() : c.img_size(),
            c.has_output_y() ? c.output_y() : c.output_x(), c.filter_size_y(), c.stride_y(),
            c.padding_y(), c.dilation_y()},
      .x = {c.img_size(), c.output_x(), c.filter_size(), c.stride(), c.padding(), c.dilation()}};
  if (hasDepth)
    window.z = {c.img_size_z(), c.output_z(), c.filter_size_z(), c.stride_z(), c.padding_z()};
  checkWindow(layer, window);
  for (const WindowAxis& axis : window.axes()) {
    const int64_t slack = axis.input + 2 * axis.padding - axis.span();
    if (slack >= 0 && axis.output == slack / axis.stride + 1) continue;
    layer.fail("a filter that spans {} with stride {} and padding {} does not take {} cells to {}",
               axis.span(), axis.stride, axis.padding, axis.input, axis.output);
  }
  return window;
}

Window windowOf(const LayerContext& layer, const PoolConfig& c, bool hasDepth) {
  Window window{
      .y = {c.has_img_size_y() ? c.img_size_y() : c.img_size(),
            c.has_output_y() ? c.output_y() : c.output_x(),
            c.has_size_y() ? c.size_y() : c.size_x(), c.has_stride_y() ? c.stride_y() : c.stride(),
            c.has_padding_y() ? c.padding_y() : c.padding()},
      .x = {c.img_size(), c.output_x(), c.size_x(), c.stride(), c.padding()}};
  if (hasDepth) window.z = {c.img_size_z(), c.output_z(), c.size_z(), c.stride_z(), c.padding_z()};
  checkWindow(layer, window);
  return window;
}

}  // namespace paddle
