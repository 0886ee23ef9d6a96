#pragma once

#include "paddle/ops/detection/BoxPredictions.h"

namespace paddle {

/// A limit of 0 is none.
struct DetectionRules {
  float scoreAbove = 0;
  int64_t candidatesPerClass = 0;
  float mostOverlap = 1;  // With a better box of the same class.
  int64_t resultsPerImage = 0;
};

/// A row for each Detection that survives non-maximum suppression, by image, then class, then
/// falling score. It is worked out on the host, and has no gradient.
Value detections(const BoxPredictions& predictions, const DetectionRules& rules);

}  // namespace paddle
