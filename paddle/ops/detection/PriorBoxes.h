#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/ops/detection/Boxes.h"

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

}  // namespace paddle
