#include "paddle/ops/detection/Boxes.h"
#include "paddle/ops/detection/RoiPool.h"
#include "paddle/ops/detection/Ssd.h"
#include "paddle/ops/tests/OpTest.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

struct DetectionOps : OpTest {
  Value rows(std::vector<float> values, int64_t width) {
    return data({.type = {TensorKind::kDense, width}, .values = std::move(values)});
  }
  Value objects(std::vector<float> values, std::vector<int32_t> starts) {
    return data({.type = {TensorKind::kDense, Object::kWidth, SequenceLevel::kSequence},
                 .values = std::move(values),
                 .sequences = {.starts = std::move(starts)}});
  }
  /// `count` square priors in a line, which do not overlap.
  Value priorsInALine(int64_t count) {
    const double side = 1 / static_cast<double>(count);
    return priorBoxes(graph, {1, count, {{side, side}}, {0.1, 0.1, 0.2, 0.2}});
  }
  /// Offsets of 0, and two classes that are equally likely.
  BoxPredictions undecided(int64_t priors) {
    return {priorsInALine(priors), input(1, 4 * priors, 0, 0), input(1, 2 * priors, 0, 0), 2, 0};
  }
};

TEST_F(DetectionOps, MultiBoxLoss) {
  const BoxPredictions predictions{priorsInALine(3), input(3, 12, -2, 2), input(3, 9), 3, 1};
  const Value label = objects(
      {2, 0, 0.3, 0.4, 0.7, 0, 0, 0.6, 0.4, 1, 0.6, 1, 0, 0.3, 0.3, 0.7, 0.6, 0}, {0, 2, 2, 3});
  checkGradientsOfCost(objective(multiBoxLoss(predictions, label, {}).perImage, 1));
}

TEST_F(DetectionOps, ABatchWithoutObjectsCostsNothing) {
  const MultiBoxLoss loss = multiBoxLoss(undecided(2), objects({}, {0, 0}), {});
  objective(loss.perImage, 1);
  const RunResult outcome = run(loss.total);
  EXPECT_THAT(outcome.value.values, testing::ElementsAre(0));
  EXPECT_THAT(outcome.gradients, testing::Each(testing::Each(0)));
}

TEST_F(DetectionOps, TheRatioOfNegativesKeepsItsFraction) {
  const Value label =
      objects({1, 0, 0.4375, 0.125, 0.5625, 0, 1, 0.5, 0.4375, 0.625, 0.5625, 0}, {0, 2});
  const Value loss = multiBoxLoss(undecided(8), label, {.negativesPerMatch = 1.75}).total;
  // Two exact matches and three negatives cost ln 2 each.
  EXPECT_NEAR(run(loss, true, false).value.values[0], 5 * std::log(2) / 2, 1e-5);
}

TEST_F(DetectionOps, AnObjectOfAnUnknownClassIsRefused) {
  const Value loss = multiBoxLoss(undecided(2), objects({2, 0, 0, 1, 1, 0}, {0, 1}), {}).total;
  EXPECT_THROW(run(loss, true, false), Error);
}

TEST_F(DetectionOps, NmsSortsAndSuppresses) {
  const Value priors = priorBoxes(graph, {4, 4, {{0.3, 0.3}, {0.2, 0.4}}, {0.1, 0.1, 0.2, 0.2}});
  const BoxPredictions predictions{priors, input(3, 32 * 4), input(3, 32 * 3, -2, 2), 3, 1};
  const auto found = [&](const NmsSettings& settings) {
    return parseDetections(run(nms(predictions, settings), true, false).value, 3);
  };
  EXPECT_EQ(found({}).size(), 3 * 32 * 2);
  EXPECT_EQ(found({.preNmsTopK = 4}).size(), 3 * 4 * 2);
  EXPECT_EQ(found({.postNmsTopK = 5}).size(), 3 * 5);
  EXPECT_EQ(found({.scoreThreshold = 1}).size(), 0);

  const std::vector<Detection> kept = found({.iouThreshold = 0});
  ASSERT_GT(kept.size(), 3 * 2);
  for (size_t i = 0; i < kept.size(); ++i) {
    const Detection& a = kept[i];
    EXPECT_NE(a.category, 1);
    for (const Detection& b : std::span(kept).subspan(i + 1)) {
      EXPECT_LE(std::tie(a.image, a.category, b.score), std::tie(b.image, b.category, a.score));
      const bool compete = a.image == b.image && a.category == b.category;
      EXPECT_FALSE(compete && iou(a.box, b.box) > 0);
    }
  }
}

TEST_F(DetectionOps, RoiPool) {
  const Value regions = rows({1, 0, 0, 7, 5, 0, 2, 2, 4, 3, 1, -3, 1, 12, 2}, kRegionWidth);
  checkGradients(roiPool(input(2, 2 * 3 * 4), regions, {2, 3, 4, 2, 3}, 0.5), 1e-3);
}

TEST_F(DetectionOps, RegionsAreCutToTheImage) {
  const Value image = trained({.type = {TensorKind::kDense, 4}, .values = {9, -2, 3, 4}});
  const Value regions = rows({0, -2, 0, 1, 0, 0, 1, 0, 0, 0, 0, 5, 5, 6, 6}, kRegionWidth);
  const Value pooled = roiPool(image, regions, {1, 2, 2, 1, 2}, 1);
  objective(rowSum(pooled), 1);
  const RunResult outcome = run(pooled);
  EXPECT_THAT(outcome.value.values, testing::ElementsAre(0, 9, -2, -2, 0, 0));
  EXPECT_THAT(outcome.gradients[0], testing::ElementsAre(1, 2, 0, 0));
}

}  // namespace
}  // namespace paddle
