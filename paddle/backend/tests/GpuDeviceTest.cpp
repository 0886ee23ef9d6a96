#include "paddle/backend/gpu/GpuDevice.h"

#include <numeric>

#include "paddle/backend/tests/TestDevices.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/RnnCells.h"
#include "paddle/kernels/SparseRowGrad.h"
#include "paddle/tensor/Workers.h"

namespace paddle {
namespace {

class OnAGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!testsOnGpu()) GTEST_SKIP() << "these need a GPU";
  }

  std::unique_ptr<Device> own = deviceUnderTest();
  Device& device = *own;
};

TEST_F(OnAGpu, AGraphIsReplayedOnlyIfAllItsArgumentsRepeat) {
  DeviceArray<float> total(device, 1);
  const auto addThrice = [&](float slope, const std::vector<float>& x) {
    device.enter();
    device.beginCapture();
    for (int i = 0; i < 3; ++i) {
      device.run(kernel::Unary{.function = fn::Linear{slope},
                               .x = {staged(device, x), 1, 1},
                               .y = addTo({total.data(), 1, 1})});
    }
    device.endCapture();
    return dynamic_cast<GpuDevice&>(device).replays();
  };
  EXPECT_EQ(addThrice(1, {1}), 0);
  EXPECT_EQ(addThrice(1, {1}), 0);
  EXPECT_EQ(addThrice(1, {10}), 1);
  EXPECT_EQ(addThrice(2, {100}), 1);
  EXPECT_EQ(addThrice(1, {1000}), 2);
  EXPECT_THAT(total.download(), ElementsAre(3636));
}

TEST_F(OnAGpu, AFusedKernelSeesWhatOtherBlocksWrote) {
  std::vector<int32_t> ids(2048);
  std::iota(ids.rbegin(), ids.rend(), 0);
  DeviceArray<int32_t> reversed(device), once(device, 2048), twice(device, 2048);
  reversed.upload(ids);
  device.beginCapture();
  device.run(kernel::GatherIds{.ids = reversed.data(), .count = 2048, .y = once.data()});
  device.run(kernel::GatherIds{once.data(), reversed.data(), 2048, twice.data()});
  device.endCapture();
  std::ranges::reverse(ids);
  EXPECT_TRUE(twice.download() == ids);
}

TEST_F(OnAGpu, TheSideStreamRunsBetweenItsTwoWaits) {
  DeviceArray<float> from(device, 1), to(device, 1);
  device.run(kernel::Fill{2, storeIn({from.data(), 1, 1})});
  device.addAsync(from.data(), to.data(), 1);
  device.waitForAsync();
  device.run(kernel::Fill{5, storeIn({from.data(), 1, 1})});
  EXPECT_THAT(to.download(), ElementsAre(2));
}

TEST_F(OnAGpu, AJobThatFailsLeavesNoDeferredKernel) {
  const std::unique_ptr<Workers> workers = workersUnderTest(2);
  if (workers->distinctDevices().size() > 1) GTEST_SKIP() << "the workers must share a GPU";
  DeviceArray<float> x(workers->device(1), 1);
  x.upload(std::vector<float>{0});
  const auto job = [&](Device& worker, Partition part) {
    if (part.index > 0) return;
    worker.beginCapture();
    worker.run(kernel::Fill{7, storeIn({x.data(), 1, 1})});
    throw Error("bad input");
  };
  EXPECT_THROW(workers->run(job), Error);
  EXPECT_THAT(x.download(), ElementsAre(7));
}

TEST_F(OnAGpu, ACopyWaitsForDeferredKernels) {
  DeviceArray<float> x(device, 1);
  device.beginCapture();
  device.run(kernel::Fill{7, storeIn({x.data(), 1, 1})});
  EXPECT_THAT(x.download(), ElementsAre(7));
  device.endCapture();
}

TEST_F(OnAGpu, ALargeUploadArrivesWhole) {
  std::vector<int32_t> numbers(9'000'001);  // More than both pinned buffers hold.
  std::iota(numbers.begin(), numbers.end(), 0);
  DeviceArray<int32_t> array(device);
  array.upload(numbers);
  EXPECT_TRUE(array.download() == numbers);
}

TEST_F(OnAGpu, RunningOutOfMemoryIsAnErrorAndNoMore) {
  EXPECT_THROW(DeviceArray<float>(device, int64_t{1} << 42), OutOfMemory);
  EXPECT_THAT(DeviceArray<float>(device, 2).download(), ElementsAre(0, 0));
}

TEST_F(OnAGpu, TheTestDeviceCatchesMemoryOnTheWrongSide) {
  if (!testsOn("test_gpu")) GTEST_SKIP() << "this is another back end";
  const DeviceArray<float> x(device, 1);
  EXPECT_DEATH(*static_cast<volatile float*>(x.data()) = 1, "");
  std::vector<float> onHost(1);
  EXPECT_DEATH(device.run(kernel::Fill{1, storeIn({onHost.data(), 1, 1})}), "outside the GPU");
  EXPECT_DEATH(device.run(kernel::LstmCell{.peepholes = onHost.data()}), "outside the GPU");
  const SparseRowGrad terms{.scales = onHost.data()};
  EXPECT_DEATH(device.run(kernel::ScatterAddRows{.grads = {&terms, 1}}), "outside the GPU");
}

TEST_F(OnAGpu, TheTestDeviceCatchesShapesThatOnlyTheCpuForgives) {
  if (!testsOn("test_gpu")) GTEST_SKIP() << "this is another back end";
  const DeviceArray<float> x(device, 4);
  EXPECT_DEATH(device.run(kernel::Unary{.x = {x.data(), 1, 4}, .y = storeIn({x.data(), 2, 2})}),
               "differs in shape");
}

}  // namespace
}  // namespace paddle
