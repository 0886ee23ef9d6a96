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

/// One constant row: a Prior of each shape around the center of each cell, cut to the image.
Value priorBoxes(Graph& graph, const PriorGrid& grid);

/// What a single-shot detector says about its priors. `offsets` and `logits` have a row for each
/// image, which holds the numbers of one prior after another.
struct BoxPredictions {
  Value priors;
  Value offsets;
  Value logits;
  int32_t classCount = 0;
  int32_t background = 0;
};

struct MatchSettings {
  float positiveIou = 0.5;  // Of a match, but for each object's best.
  float negativeIou = 0.5;  // A negative overlaps every object by less.
  float negativesPerMatch = 3;
};

/// Columns with a row for each image.
struct MultiBoxLoss {
  Value perImage;  // They add up to the batch's loss.
  Value total;     // That loss in each row. It takes no gradient.
};

/// SSD's loss, worked out on the host: smooth L1 on the offsets of the priors that match an object,
/// and cross entropy on those and on the hardest negatives, over the matches of the whole batch.
/// `objects` has a sequence for each image.
MultiBoxLoss multiBoxLoss(const BoxPredictions& predictions, Value objects,
                          const MatchSettings& settings);

/// A limit of 0 is none.
struct NmsSettings {
  float scoreThreshold = 0;
  int64_t preNmsTopK = 0;
  float iouThreshold = 1;  // With a better box of the same class.
  int64_t postNmsTopK = 0;
};

/// A row for each Detection that survives non-maximum suppression, by image, then class, then
/// falling score. It is worked out on the host, and has no gradient.
Value nms(const BoxPredictions& predictions, const NmsSettings& settings);

}  // namespace paddle
