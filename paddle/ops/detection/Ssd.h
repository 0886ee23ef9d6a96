#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/ops/detection/Boxes.h"

// The ops of SSD (Liu et al., 2016, "SSD: Single Shot MultiBox Detector"): prior boxes, the loss,
// and non-maximum suppression (NMS). All run on the host.

namespace paddle {

struct Extent {
  double width = 0;
  double height = 0;
};

struct PriorGrid {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<Extent> shapes;  // In fractions of the image.
  std::array<float, Prior::kOffsets> variances{};
};

/// One constant row of priors: one of each shape around the center of each pixel of the feature
/// map, clipped to the image.
Value priorBoxes(Graph& graph, const PriorGrid& grid);

/// The network's predictions for the priors. `offsets` and `logits` have a row for each image, in
/// which each prior's elements are contiguous.
struct BoxPredictions {
  Value priors;
  Value offsets;
  Value logits;
  int32_t classCount = 0;
  int32_t background = 0;
};

struct MatchSettings {
  /// The least IoU of a match. Each object's best prior matches whatever its IoU.
  float positiveIou = 0.5;
  /// A prior can be a negative only if its IoU with every object is below this.
  float negativeIou = 0.5;
  float negativesPerMatch = 3;
};

/// Both have width 1 and a row for each image.
struct MultiBoxLoss {
  Value perImage;  // These add up to the batch's loss.
  Value total;     // The batch's loss in every row. It takes no gradient.
};

/// The MultiBox loss: smooth L1 on the offsets of the priors that match an object, plus cross
/// entropy on those priors and on the hard negatives, divided by the number of matches in the
/// batch. `objects` has a sequence for each image.
MultiBoxLoss multiBoxLoss(const BoxPredictions& predictions, Value objects,
                          const MatchSettings& settings);

/// A top-k of 0 means no limit.
struct NmsSettings {
  float scoreThreshold = 0;
  int64_t preNmsTopK = 0;   // For each class.
  float iouThreshold = 1;   // A box is suppressed above this IoU with a better one.
  int64_t postNmsTopK = 0;  // For each image.
};

/// Decodes the predictions and runs non-maximum suppression for each class. Gives a row for each
/// remaining Detection, sorted by image, class and decreasing score. It has no gradient.
Value nms(const BoxPredictions& predictions, const NmsSettings& settings);

}  // namespace paddle
