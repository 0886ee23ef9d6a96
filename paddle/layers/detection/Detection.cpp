#include <cmath>

#include "paddle/layers/image/Geometry.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/detection/Boxes.h"
#include "paddle/ops/detection/RoiPool.h"
#include "paddle/ops/detection/Ssd.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

/// height · width, or 0 if the layer declares neither.
int64_t declaredPixels(const LayerConfig& config) {
  return static_cast<int64_t>(config.height() * config.width());
}

/// The sizes of the priors in pixels, in the order in which each position of the map has them.
std::vector<Extent> priorShapes(const LayerContext& layer, const PriorBoxConfig& config) {
  if (config.min_size_size() != 1 || config.max_size_size() > 1)
    layer.fail("it takes one min_size and at most one max_size");
  const double side = config.min_size(0);
  std::vector<Extent> shapes{{side, side}};
  for (const uint32_t larger : config.max_size())
    shapes.push_back({std::sqrt(side * larger), std::sqrt(side * larger)});
  for (const double ratio : config.aspect_ratio()) {
    shapes.push_back({side * std::sqrt(ratio), side / std::sqrt(ratio)});
    shapes.push_back({side / std::sqrt(ratio), side * std::sqrt(ratio)});
  }
  return shapes;
}

Value priorBoxLayer(LayerContext& layer) {
  const PriorBoxConfig& config = layer.config().inputs(0).priorbox_conf();
  const LayerConfig& image = layer.inputConfig(1);
  if (declaredPixels(image) == 0) layer.fail("its image needs a height and a width");
  if (config.variance_size() != Prior::kOffsets) layer.fail("variance must be four numbers");

  PriorGrid priors{.shapes = priorShapes(layer, config)};
  for (Extent& shape : priors.shapes) {
    shape.width /= static_cast<double>(image.width());
    shape.height /= static_cast<double>(image.height());
  }
  const int64_t pixels = layer.size() / Prior::kWidth / std::ssize(priors.shapes);
  const ImageShape map =
      inputImageShape(layer, layer.sized(0).width() / std::max<int64_t>(pixels, 1));
  if (map.pixels() != pixels)
    layer.fail("its size is that of {} cells, which do not make {} rows of {}", pixels, map.height,
               map.width);
  priors.rows = map.height;
  priors.columns = map.width;
  std::ranges::copy(config.variance(), priors.variances.begin());
  return priorBoxes(*layer.any(0).graph, priors);
}

/// Concatenates `count` feature maps from input `first` on. They are converted to NHWC, so that
/// each prior's `perPrior` elements are contiguous.
Value concatFeatureMaps(const LayerContext& layer, int first, int count, int64_t perPrior,
                        std::string_view argument) {
  std::vector<Value> maps;
  for (int i = first; i < first + count; ++i) {
    const Value map = layer.sized(i);
    const int64_t pixels = declaredPixels(layer.inputConfig(i));
    const bool isImage = pixels > 0 && map.width() % pixels == 0;
    maps.push_back(isImage ? toNhwc(map, map.width() / pixels) : map);
  }
  const Value joined = count == 1 ? maps[0] : concat(maps);
  if (const int64_t priors = layer.sized(0).width() / Prior::kWidth;
      joined.width() != priors * perPrior) {
    layer.fail("it has {} priors, so {} must have {} x {} = {} values in all, but has {}", priors,
               argument, priors, perPrior, priors * perPrior, joined.width());
  }
  return joined;
}

/// Input 0 has the priors. The maps of offsets begin at input `first`, and those of logits follow.
template <class Config>
BoxPredictions boxPredictions(const LayerContext& layer, const Config& config, int first) {
  const auto count = static_cast<int>(config.input_num());
  const auto classes = static_cast<int32_t>(config.num_classes());
  if (count < 1) layer.fail("input_num must be 1 or more");
  if (config.background_id() >= config.num_classes())
    layer.fail("background_id {} must be below num_classes, {}", config.background_id(), classes);
  if (layer.sized(0).width() % Prior::kWidth != 0) layer.failKind(0, "priors, of 8 numbers each");
  return {.priors = layer.sized(0),
          .offsets = concatFeatureMaps(layer, first, count, Prior::kOffsets, "input_loc"),
          .logits = concatFeatureMaps(layer, first + count, count, classes, "input_conf"),
          .classCount = classes,
          .background = static_cast<int32_t>(config.background_id())};
}

/// The logged cost is a mean over rows, so each row outputs the batch's whole loss. The objective
/// counts it once.
Value multiBoxLossLayer(LayerContext& layer) {
  const MultiBoxLossConfig& config = layer.config().inputs(0).multibox_loss_conf();
  const MultiBoxLoss loss =
      multiBoxLoss(boxPredictions(layer, config, 2), layer.sequence(1, Object::kWidth),
                   {.positiveIou = config.overlap_threshold(),
                    .negativeIou = config.neg_overlap(),
                    .negativesPerMatch = config.neg_pos_ratio()});
  objective(loss.perImage, 1);
  return loss.total;
}

Value detectionOutputLayer(LayerContext& layer) {
  const DetectionOutputConfig& config = layer.config().inputs(0).detection_output_conf();
  return nms(boxPredictions(layer, config, 1), {.scoreThreshold = config.confidence_threshold(),
                                                .preNmsTopK = config.nms_top_k(),
                                                .iouThreshold = config.nms_threshold(),
                                                .postNmsTopK = config.keep_top_k()});
}

Value roiPoolLayer(LayerContext& layer) {
  const ROIPoolConfig& config = layer.config().inputs(0).roi_pool_conf();
  const int64_t rows = config.pooled_height();
  const int64_t columns = config.pooled_width();
  if (rows * columns == 0) layer.fail("pooled_width and pooled_height must be 1 or more");
  const auto [images, image] =
      imageInput(layer, inputImageShape(layer, layer.size() / (rows * columns)));
  const kernel::RegionShapes shapes{image.channels, image.height, image.width, rows, columns};
  return roiPool(images, layer.dense(1, kRegionWidth), shapes, config.spatial_scale());
}

const LayerTypes kDetectionTypes = {{"priorbox", priorBoxLayer},
                                    {"multibox_loss", multiBoxLossLayer},
                                    {"detection_output", detectionOutputLayer},
                                    {"roi_pool", roiPoolLayer}};

}  // namespace
}  // namespace paddle
