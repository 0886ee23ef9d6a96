#pragma once

#include "paddle/ops/detection/BoxPredictions.h"

namespace paddle {

struct MatchRules {
  float leastOverlap = 0.5;     // Of a match, but for each object's best.
  float negativeOverlap = 0.5;  // A negative overlaps every object by less.
  float negativesPerMatch = 3;
};

/// Columns with a row for each image.
struct MultiBoxLoss {
  Value shares;  // They add up to the batch's loss.
  Value total;   // That loss in each row. It takes no gradient.
};

/// SSD's loss, worked out on the host: smooth L1 on the offsets of the priors that match an object,
/// and cross entropy on those and on the hardest negatives, over the matches of the whole batch.
/// `objects` has a sequence for each image.
MultiBoxLoss multiBoxLoss(const BoxPredictions& predictions, Value objects,
                          const MatchRules& rules);

}  // namespace paddle
