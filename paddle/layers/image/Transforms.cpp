#include "paddle/layers/LayerContext.h"
#include "paddle/layers/image/Geometry.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/image/Maxout.h"
#include "paddle/ops/image/Nhwc.h"
#include "paddle/ops/image/Resampling.h"

namespace paddle {
namespace {

/// The output shape of a layer that declares a height and a width.
ImageShape declaredImageShape(const LayerContext& layer, const LayerConfig& config) {
  const auto height = static_cast<int64_t>(config.height());
  const auto width = static_cast<int64_t>(config.width());
  const auto size = static_cast<int64_t>(config.size());
  if (std::min({height, width, size}) < 1 || size % (height * width) != 0) {
    layer.fail("layer '{}' has size {}, which does not make planes of height {} and width {}",
               config.name(), size, height, width);
  }
  return {size / (height * width), height, width};
}

Value maxoutLayer(LayerContext& layer) {
  const MaxOutConfig& config = layer.config().inputs(0).maxout_conf();
  const auto [x, image] = imageInputFrom(layer, config.image_conf());
  if (config.groups() < 1 || image.channels % config.groups() != 0)
    layer.fail("its {} channels do not make groups of {}", image.channels, config.groups());
  return maxout(x, image.channels, config.groups());
}

Value bilinearInterpLayer(LayerContext& layer) {
  const BilinearInterpConfig& config = layer.config().inputs(0).bilinear_interp_conf();
  const auto [x, image] = imageInputFrom(layer, config.image_conf());
  if (config.out_size_x() < 1 || config.out_size_y() < 1)
    layer.fail("out_size_x and out_size_y must be 1 or more");
  return resizeBilinear(x, image, config.out_size_y(), config.out_size_x());
}

Value padLayer(LayerContext& layer) {
  const PadConfig& config = layer.config().inputs(0).pad_conf();
  const auto [x, image] = imageInputFrom(layer, config.image_conf());
  if (config.pad_c_size() != 2 || config.pad_h_size() != 2 || config.pad_w_size() != 2)
    layer.fail("each of pad_c, pad_h and pad_w must be [before, after]");
  const Corner corner{-int64_t{config.pad_c(0)}, -int64_t{config.pad_h(0)},
                      -int64_t{config.pad_w(0)}};
  return padOrCrop(x, image, corner,
                   {image.channels + config.pad_c(0) + config.pad_c(1),
                    image.height + config.pad_h(0) + config.pad_h(1),
                    image.width + config.pad_w(0) + config.pad_w(1)});
}

/// A second input only gives the target shape, which the config parser has copied to this layer.
Value cropLayer(LayerContext& layer) {
  constexpr int kAxes = 4;  // Batch, channel, row and column.
  const LayerConfig& config = layer.config();
  const auto [x, image] = imageInputFrom(layer, config.inputs(0).image_conf());
  if (config.offset_size() != 1 && config.offset_size() != kAxes - config.axis())
    layer.fail("offset must be one number, or one for each axis from {} to 3", config.axis());
  const auto offset = [&](int axis) -> int64_t {
    if (axis < config.axis()) return 0;
    return config.offset(config.offset_size() == 1 ? 0 : axis - config.axis());
  };
  const Corner corner{offset(1), offset(2), offset(3)};
  const ImageShape box = declaredImageShape(layer, config);
  if (corner.channel + box.channels > image.channels || corner.y + box.height > image.height ||
      corner.x + box.width > image.width) {
    layer.fail("its box does not lie within the image");
  }
  return padOrCrop(x, image, corner, box);
}

Value rotateLayer(LayerContext& layer) {
  const auto [x, image] = imageInput(layer, declaredImageShape(layer, layer.config()));
  return rot90(x, image);
}

Value blockExpandLayer(LayerContext& layer) {
  const BlockExpandConfig& config = layer.config().inputs(0).block_expand_conf();
  const auto [x, image] = imageInput(layer, inputImageShape(layer, config.channels()));
  const auto axis = [&](int64_t extent, int64_t block, int64_t stride, int64_t padding) {
    const int64_t reach = extent + 2 * padding - block + stride - 1;
    if (block < 1 || stride < 1 || reach < 0)
      layer.fail("blocks of {} with stride {} do not fit {} cells", block, stride, extent);
    return WindowAxis{extent, reach / stride + 1, block, stride, padding};
  };
  return unfold(x, image.channels,
                {.y = axis(image.height, config.block_y(), config.stride_y(), config.padding_y()),
                 .x = axis(image.width, config.block_x(), config.stride_x(), config.padding_x())});
}

Value switchOrderLayer(LayerContext& layer) {
  const auto [x, image] = imageInput(layer, declaredImageShape(layer, layer.inputConfig(0)));
  const Value switched = toNhwc(x, image.channels);
  const int rowAxes = layer.config().reshape_conf().height_axis_size();
  if (rowAxes < 1 || rowAxes > 3) layer.fail("reshape_axis must be 1, 2 or 3, not {}", rowAxes);
  if (rowAxes == 1) return switched;
  return reshape(switched, image.channels * (rowAxes == 2 ? image.width : 1));
}

Value scaleSubRegionLayer(LayerContext& layer) {
  constexpr int64_t kEnds = 6;
  const ScaleSubRegionConfig& config = layer.config().inputs(0).scale_sub_region_conf();
  const auto [x, image] = imageInputFrom(layer, config.image_conf());
  return scaleSubRegion(x, image, layer.dense(1, kEnds), config.value());
}

const LayerTypes kImageTransformTypes = {{"maxout", maxoutLayer},
                                         {"bilinear_interp", bilinearInterpLayer},
                                         {"pad", padLayer},
                                         {"crop", cropLayer},
                                         {"rotate", rotateLayer},
                                         {"blockexpand", blockExpandLayer},
                                         {"switch_order", switchOrderLayer},
                                         {"scale_sub_region", scaleSubRegionLayer}};

}  // namespace
}  // namespace paddle
