#include "paddle/graph/OpContext.h"
#include "paddle/ops/detection/Boxes.h"
#include "paddle/ops/detection/Ssd.h"
#include "paddle/tensor/HostMemory.h"

namespace paddle {
namespace {

struct ConstantRowOp : Op {
  void forward(OpContext& context) const override {
    context.writeFromHost(row, storeIn(context.newOutput(0, 1, std::ssize(row), nullptr)));
  }

  OpAttributes attributes() const override { return {"constant_row", {{"row", row}}}; }

  std::vector<float> row;
};

double pixelCenter(int64_t pixel, int64_t pixels) {
  return (static_cast<double>(pixel) + 0.5) / static_cast<double>(pixels);
}

}  // namespace

Value priorBoxes(Graph& graph, const PriorGrid& grid) {
  requireRoomFor(static_cast<double>(grid.rows * grid.columns * std::ssize(grid.shapes)),
                 sizeof(float) * Prior::kWidth);
  const auto op = std::make_shared<ConstantRowOp>();
  std::vector<float>& row = op->row;
  for (int64_t pixel = 0; pixel < grid.rows * grid.columns; ++pixel) {
    const double x = pixelCenter(pixel % grid.columns, grid.columns);
    const double y = pixelCenter(pixel / grid.columns, grid.rows);
    for (const auto& [width, height] : grid.shapes) {
      for (const double edge : {x - width / 2, y - height / 2, x + width / 2, y + height / 2})
        row.push_back(static_cast<float>(std::clamp(edge, 0.0, 1.0)));
      row.insert(row.end(), grid.variances.begin(), grid.variances.end());
    }
  }
  return graph.addNode(op, {}, {{TensorKind::kDense, std::ssize(row)}})[0];
}

}  // namespace paddle
