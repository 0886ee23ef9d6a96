#include "paddle/ops/detection/RoiPool.h"

#include <fmt/ranges.h>

#include <cmath>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/detection/Boxes.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

struct RoiPoolOp : Op {
  enum Input { kImages, kRegions };
  enum Output { kY, kArgmax };

  struct Regions : OpState {
    std::vector<kernel::Region> list;
  };

  RoiPoolOp(const kernel::RegionShapes& given, float factor) : shapes(given), scale(factor) {}

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(kImages);
    const HostTensor corners = context.inputOnHost(kRegions);
    std::vector<kernel::Region>& regions = context.state<Regions>().list;
    regions.clear();
    for (int64_t row = 0; row < corners.rows(); ++row)
      regions.push_back(regionAt(rowOf(corners, row), x.rows));

    const Matrix y = context.newOutput(kY, corners.rows(), shapes.pooledSize(), nullptr);
    int32_t* argmaxPixels = context.newIdOutput(kArgmax, y.size(), nullptr);
    context.run(
        kernel::RoiPool{shapes, context.onDevice(regions), x, y, {argmaxPixels, y.rows, y.cols}});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient(kY);
    const int32_t* argmaxPixels = context.outputTensor(kArgmax).ids;
    const OutputView dx = context.inputGradient(kImages);
    if (!dx.accumulates) context.run(kernel::Fill{0, dx});
    context.run(kernel::RoiPoolGradient{shapes,
                                        context.onDevice(context.state<Regions>().list),
                                        dy,
                                        {argmaxPixels, dy.rows, dy.cols},
                                        dx});
  }

  bool isDifferentiable(int input) const override { return input == kImages; }

  kernel::Region regionAt(std::span<const float> row, int64_t imageCount) const {
    const kernel::Bins across = binsBetween(row[1], row[3], shapes.pooledWidth);
    const kernel::Bins down = binsBetween(row[2], row[4], shapes.pooledHeight);
    if (!std::isfinite(across.start + across.size + down.start + down.size))
      fail("the corners of the region [{}] are not finite", fmt::join(row, ", "));
    if (!isIndexBelow(row[0], imageCount)) {
      fail(
          "the region [{}] must begin with its image's position, from 0 to {}: that in the batch, "
          "or with several trainers in the trainer's share of it",
          fmt::join(row, ", "), imageCount - 1);
    }
    return {static_cast<int32_t>(row[0]), across, down};
  }

  kernel::Bins binsBetween(float first, float last, int64_t count) const {
    const float start = std::round(first * scale);
    return {start, std::max(std::round(last * scale) - start + 1, 1.F) / static_cast<float>(count)};
  }

  OpAttributes attributes() const override {
    return {"roi_pool",
            {{"image", std::vector{shapes.channels, shapes.height, shapes.width}},
             {"bins", std::vector{shapes.pooledHeight, shapes.pooledWidth}},
             {"scale", scale}}};
  }

  kernel::RegionShapes shapes;
  float scale;
};

}  // namespace

Value roiPool(Value images, Value regions, const kernel::RegionShapes& shapes, float scale) {
  const TensorType pooled{TensorKind::kDense, shapes.pooledSize()};
  return images.graph->addNode(std::make_shared<RoiPoolOp>(shapes, scale), {images, regions},
                               {pooled, {TensorKind::kId, images.width()}})[0];
}

}  // namespace paddle
