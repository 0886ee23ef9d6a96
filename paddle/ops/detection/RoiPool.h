#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/RoiPool.h"

namespace paddle {

/// A region is a row [image, x1, y1, x2, y2].
inline constexpr int64_t kRegionWidth = 5;

/// RoI pooling (Girshick, 2015, "Fast R-CNN"): for each region, the maximum of each channel in each
/// bin, or 0 for a bin outside the image. Corners are multiplied by `scale` and rounded, and are
/// inclusive. The regions are copied to the host.
Value roiPool(Value images, Value regions, const kernel::RegionShapes& shapes, float scale);

}  // namespace paddle
