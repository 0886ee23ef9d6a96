// When Gradient defers a GEMM. These tests are here because a LoopUse needs a graph's Node.

#include "paddle/machine/tests/TestMachine.h"
#include "paddle/parameter/tests/TestParameters.h"

namespace paddle {
namespace {

class DeferredGemms : public testing::Test {
 protected:
  DeferredGemms() { device.enter(); }

  /// Returns the node of each GEMM that ran.
  static std::vector<const Node*> flush(Gradient& gradient) {
    std::vector<const Node*> nodes;
    gradient.flush([&](const Node& node) { return nodes.emplace_back(&node); });
    return nodes;
  }

  static std::vector<int64_t> deferredRows(const Gradient& gradient) {
    std::vector<GradientFactors> parts;
    gradient.listDeferred(parts);
    std::vector<int64_t> rows(parts.size());
    std::ranges::transform(parts, rows.begin(), [](const auto& part) { return part.x.rows; });
    return rows;
  }

  CpuDevice device;
  Node first;
  Node second;
};

TEST_F(DeferredGemms, TheStepsOfALoopMakeOneGemmForEachUse) {
  const Parameter weight(parameterConfig("w", 2, 1), device);
  Gradient gradient(weight, device);
  const auto add = [&](std::vector<float> x, float dy, LoopUse use) {
    gradient.addGemm({{{{x.data(), 1, 2}, {&dy, 1, 1}}}}, use);
  };
  add({1, 2}, 1, {&first});
  add({1, 0}, 100, {&second});
  add({3, 4}, 10, {&first});
  EXPECT_EQ(gradient.dense(), nullptr);
  add({0, 1}, 1000, {});
  EXPECT_THAT(toHost(device, gradient.dense(), 2), ElementsAre(0, 1000));

  EXPECT_THAT(flush(gradient), ElementsAre(&first, &second));
  EXPECT_THAT(flush(gradient), ElementsAre());
  EXPECT_THAT(toHost(device, gradient.dense(), 2), ElementsAre(131, 1042));

  add({1, 1}, 1, {&first});
  gradient.clear();
  EXPECT_THAT(flush(gradient), ElementsAre());
}

TEST_F(DeferredGemms, TheBlocksOfAWeightLieEndToEnd) {
  const Parameter weight(parameterConfig("w", 1, 3), device);
  const std::vector<float> numbers{2, 3, 5, 7, 11};
  const float* n = numbers.data();
  const std::vector<GradientFactors> blocks{{{n, 1, 1}, {n + 1, 1, 2}},
                                            {{n + 3, 1, 1}, {n + 4, 1, 1}}};
  Gradient gradient(weight, device);
  for (const LoopUse use : {LoopUse{}, LoopUse{&first}}) {
    gradient.clear();
    gradient.addGemm(blocks, use);
    gradient.addGemm(blocks, use);
    flush(gradient);
    EXPECT_THAT(toHost(device, gradient.dense(), 3), ElementsAre(12, 20, 154));
  }
}

TEST_F(DeferredGemms, FactorsAreLeftForAllReplicasWhileTheyAreSmallerThanTheGradient) {
  // With 256 replicas, 3 rows of factors are less to send than the gradient, and 4 are more.
  constexpr int kWidth = 1024;
  const Parameter weight(parameterConfig("w", kWidth, kWidth), device);
  const std::vector<float> ones(2 * kWidth, 1);
  Gradient gradient(weight, device);
  gradient.setGemmReplicas(256);
  const auto add = [&](int64_t rows, LoopUse use) {
    gradient.addGemm({{{{ones.data(), rows, kWidth}, {ones.data(), rows, kWidth}}}}, use);
  };
  add(1, {&first});
  add(1, {&second});
  add(2, {});
  EXPECT_EQ(gradient.dense(), nullptr);
  add(2, {});
  EXPECT_EQ(toHost(device, gradient.dense()), 2);

  EXPECT_THAT(flush(gradient), ElementsAre(&second));
  EXPECT_EQ(toHost(device, gradient.dense()), 3);
  EXPECT_THAT(deferredRows(gradient), ElementsAre(2, 1));
}

TEST_F(DeferredGemms, ARangeOfRowsLeavesTheOthersAlone) {
  const std::vector<float> numbers{1, 2, 3, 10, 4, 5, 6, 100};
  const float* n = numbers.data();
  const std::vector<GradientFactors> parts{{{n, 1, 3}, {n + 3, 1, 1}},
                                           {{n + 4, 1, 3}, {n + 7, 1, 1}}};
  std::vector<float> dw(3, -1);
  DeferredGemm workspace(device);
  weightGradientGemm(parts, {1, 3}, storeIn({dw.data(), 3, 1}), device, &workspace);
  EXPECT_THAT(dw, ElementsAre(-1, 520, 630));
  weightGradientGemm(parts, {0, 1}, addTo({dw.data(), 3, 1}), device, &workspace);
  EXPECT_THAT(dw, ElementsAre(409, 520, 630));
}

}  // namespace
}  // namespace paddle
