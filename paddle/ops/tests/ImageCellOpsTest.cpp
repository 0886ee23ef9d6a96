#include "paddle/ops/image/AcrossChannels.h"
#include "paddle/ops/image/Nhwc.h"
#include "paddle/ops/image/Resampling.h"
#include "paddle/ops/tests/OpTest.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

class ImageCellOps : public OpTest {
 protected:
  static constexpr ImageShape kImage{.channels = 3, .height = 2, .width = 3};

  Value images() { return input(2, kImage.size()); }
};

TEST_F(ImageCellOps, ABoxThatBothPadsAndCrops) {
  checkGradients(cutBox(images(), kImage, {-1, 1, -2}, {3, 2, 4}));
}

TEST_F(ImageCellOps, ResizingUpOneSideAndDownTheOther) {
  checkGradients(resizeImages(images(), kImage, 5, 2));
}

TEST_F(ImageCellOps, FourRotationsChangeNothing) {
  const Value x = images();
  const auto halfTurn = [](Value y) { return rotateImages(rotateImages(y, kImage), {3, 3, 2}); };
  const Value y = halfTurn(halfTurn(x));
  EXPECT_EQ(run(y, true, false).value.values, run(x, true, false).value.values);
  checkGradients(rotateImages(y, kImage));
}

TEST_F(ImageCellOps, OverlappingPatchesFormGrids) {
  const Window window{.y = {.input = 2, .output = 3, .size = 2, .padding = 1},
                      .x = {.input = 3, .output = 2, .size = 2, .stride = 2}};
  const Value patches = patchesOf(images(), kImage.channels, window);
  EXPECT_THAT(run(patches, true, false).value.sequences.starts, ElementsAre(0, 6, 12));
  checkGradients(patches);
}

TEST_F(ImageCellOps, ScaledBoxes) {
  const Value boxes =
      data({.type = {Kind::kDense, 6}, .values = {1, 2, 2, 2, 1, 3, 3, 3, 1, 2, 2, 2}});
  checkGradients(scaleBoxes(images(), kImage, boxes, -2));
}

TEST_F(ImageCellOps, ResponseNormWithAnEvenWindow) {
  checkGradients(lrn(input(2, 10), 5, {.size = 4, .scale = 0.5, .power = 0.6}));
}

TEST_F(ImageCellOps, CellNormWithUnequalScalesAndAZeroOne) {
  const Value x = sequences({.starts = {0, 1, 3}}, 8);
  const Value y = normalizeEachCell(x, 4, parameter(4, 1, {2, 0, -1, 0.5}), 1e-6);
  EXPECT_THAT(run(y, true, false).value.sequences.starts, ElementsAre(0, 1, 3));
  checkGradients(y);
}

TEST_F(ImageCellOps, Maxout) {
  const Value x = trained({.type = {Kind::kDense, 8}, .values = {1, 4, 2, 3, -1, -4, -2, -3}});
  checkGradients(maxout(x, 4, 2));
}

TEST_F(ImageCellOps, AChainConvertsItsLayoutOnlyAtTheEnds) {
  Value y = cutBox(images(), kImage, {-1, 0, 0}, {4, 2, 3});
  y = normalizeEachCell(lrn(y, 4, {3, 1, 1}), 4, parameter(4, 1), 1e-6);
  y = resizeImages(maxout(y, 4, 2), {2, 2, 3}, 4, 4);
  y.info().isPinned = true;
  const Plan plan = makePlan(graph, Mode::kTrain, /*optimize=*/true);
  const auto converts = [](const Node& node) { return node.as<LayoutOp>() != nullptr; };
  EXPECT_EQ(std::ranges::count_if(plan.graph.nodes, converts), 2);
}

}  // namespace
}  // namespace paddle
