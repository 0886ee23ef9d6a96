#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/RoiPool.h"

namespace paddle {

/// A region is a row [image, x1, y1, x2, y2].
inline constexpr int64_t kRegionWidth = 5;

/// For each region, the maximum of each channel in each of its bins, or 0 where a bin is outside
/// the image. Corners are times `scale`, rounded, and inclusive. The regions are read on the host.
Value roiPool(Value images, Value regions, const kernel::RegionShapes& shapes, float scale);

}  // namespace paddle
