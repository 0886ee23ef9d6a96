#include <cmath>

#include "paddle/graph/detection/Detections.h"
#include "paddle/graph/detection/MultiBoxLoss.h"
#include "paddle/graph/detection/PriorBoxes.h"
#include "paddle/graph/detection/RegionPooling.h"
#include "paddle/graph/ops/ChannelsLast.h"
#include "paddle/graph/ops/Columns.h"
#include "paddle/graph/ops/GradientFlow.h"
#include "paddle/layers/LayerContext.h"

namespace paddle {
namespace {

struct FeatureGrid {
  int64_t rows = 0;
  int64_t columns = 0;

  int64_t cells() const { return rows * columns; }
};

FeatureGrid declaredGrid(const LayerConfig& config) {
  return {static_cast<int64_t>(config.height()), static_cast<int64_t>(config.width())};
}

/// That of input 0. If it declares none, the one that is nearest to a square.
FeatureGrid gridWithCells(const LayerContext& layer, int64_t cells) {
  FeatureGrid grid = declaredGrid(layer.inputConfig(0));
  if (grid.cells() == 0 && cells > 0) {
    grid.columns = static_cast<int64_t>(std::sqrt(cells));
    grid.rows = cells / grid.columns;
  }
  if (cells == 0 || grid.cells() != cells) {
    layer.fail("its input '{}' has {} cells in each channel, which do not make {} rows of {}",
               layer.inputConfig(0).name(), cells, grid.rows, grid.columns);
  }
  return grid;
}

/// In pixels, in the order in which each cell has them.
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

Value priorBox(LayerContext& layer) {
  const PriorBoxConfig& config = layer.config().inputs(0).priorbox_conf();
  const FeatureGrid image = declaredGrid(layer.inputConfig(1));
  if (image.cells() == 0) layer.fail("its image needs a height and a width");
  if (config.variance_size() != Prior::kOffsets) layer.fail("variance must be four numbers");

  PriorGrid priors{.shapes = priorShapes(layer, config)};
  for (Extent& shape : priors.shapes) {
    shape.width /= static_cast<double>(image.columns);
    shape.height /= static_cast<double>(image.rows);
  }
  const FeatureGrid map =
      gridWithCells(layer, layer.size() / Prior::kWidth / std::ssize(priors.shapes));
  priors.rows = map.rows;
  priors.columns = map.columns;
  std::ranges::copy(config.variance(), priors.variances.begin());
  return priorBoxes(*layer.any(0).graph, priors);
}

/// `count` inputs from `first` on, joined so that each prior's `perPrior` numbers lie together.
Value joinedMaps(const LayerContext& layer, int first, int count, int64_t perPrior,
                 std::string_view argument) {
  std::vector<Value> maps;
  for (int i = first; i < first + count; ++i) {
    const Value map = layer.sized(i);
    const int64_t cells = declaredGrid(layer.inputConfig(i)).cells();
    const bool isImage = cells > 0 && map.width() % cells == 0;
    maps.push_back(isImage ? toChannelsLast(map, map.width() / cells) : map);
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
          .offsets = joinedMaps(layer, first, count, Prior::kOffsets, "input_loc"),
          .logits = joinedMaps(layer, first + count, count, classes, "input_conf"),
          .classCount = classes,
          .background = static_cast<int32_t>(config.background_id())};
}

/// The log averages rows, so each row shows the whole loss, whose gradient is counted only once.
Value multiBoxCost(LayerContext& layer) {
  const MultiBoxLossConfig& config = layer.config().inputs(0).multibox_loss_conf();
  const MultiBoxLoss loss =
      multiBoxLoss(boxPredictions(layer, config, 2), layer.sequence(1, Object::kWidth),
                   {.leastOverlap = config.overlap_threshold(),
                    .negativeOverlap = config.neg_overlap(),
                    .negativesPerMatch = config.neg_pos_ratio()});
  objective(loss.shares, 1);
  return loss.total;
}

Value detectionOutput(LayerContext& layer) {
  const DetectionOutputConfig& config = layer.config().inputs(0).detection_output_conf();
  return detections(boxPredictions(layer, config, 1), {.scoreAbove = config.confidence_threshold(),
                                                       .candidatesPerClass = config.nms_top_k(),
                                                       .mostOverlap = config.nms_threshold(),
                                                       .resultsPerImage = config.keep_top_k()});
}

Value roiPool(LayerContext& layer) {
  const ROIPoolConfig& config = layer.config().inputs(0).roi_pool_conf();
  const Value images = layer.sized(0);
  kernel::RegionShapes shapes{.pooledHeight = config.pooled_height(),
                              .pooledWidth = config.pooled_width()};
  if (shapes.bins() == 0) layer.fail("pooled_width and pooled_height must be 1 or more");
  shapes.channels = layer.size() / shapes.bins();
  if (shapes.channels == 0 || images.width() % shapes.channels != 0) {
    layer.fail("its input '{}' has size {}, which does not make {} channels",
               layer.inputConfig(0).name(), images.width(), shapes.channels);
  }
  const FeatureGrid grid = gridWithCells(layer, images.width() / shapes.channels);
  shapes.height = grid.rows;
  shapes.width = grid.columns;
  return poolRegions(images, layer.dense(1, kRegionWidth), shapes, config.spatial_scale());
}

const LayerTypes kDetectionTypes = {{"priorbox", priorBox},
                                    {"multibox_loss", multiBoxCost},
                                    {"detection_output", detectionOutput},
                                    {"roi_pool", roiPool}};

}  // namespace
}  // namespace paddle
