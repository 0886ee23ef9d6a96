#include "paddle/backend/tests/TestDevices.h"
#include "paddle/base/Library.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/kernels/Convolution.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {
namespace {

/// The emulated cuDNN's favourite algorithm wants 10 MB for each image here, and im2col 0.14 MB.
class ConvolutionWorkspace : public testing::Test {
 protected:
  static constexpr int64_t kMb = 1 << 20;
  static constexpr int64_t kPixels = 32 * 32;
  static constexpr int64_t kChannels = 4;
  static constexpr int64_t kMaxImages = 16;

  void SetUp() override {
    if (!testsOn("emulator")) GTEST_SKIP() << "this needs the emulator";
    setenv("PADDLE_EMULATOR_CUDNN_MB", "10", 1);
  }
  void TearDown() override {
    for (const char* name :
         {"PADDLE_EMULATOR_CUDNN_MB", "PADDLE_EMULATOR_MB", "PADDLE_EMULATOR_HIDDEN_MB"})
      unsetenv(name);
  }

  static int64_t bytesInUse() {
    return loadFunction<int64_t(int)>(std::getenv("PADDLE_GPU_BACKEND"), "emulatedBytesInUse")(0);
  }
  static bool hasCudnn() {
    const char* mode = std::getenv("PADDLE_EMULATOR_CUDNN");
    return !mode || std::string_view(mode) == "present";
  }

  void open(int64_t limitMb) {
    device = std::move(
        openGpus({.convolutionWorkspace = static_cast<size_t>(limitMb * kMb)}).devices[0]);
    ones.emplace(*device).upload(std::vector<float>(kMaxImages * kPixels * kChannels, 1));
    outputs.emplace(*device, kMaxImages * kPixels);
    bytesAtStart = bytesInUse();
  }
  void leaveFree(int64_t mb) {
    setenv("PADDLE_EMULATOR_MB", std::to_string(bytesInUse() / kMb + mb).c_str(), 1);
  }
  int64_t workspaceMb() const { return (bytesInUse() - bytesAtStart) / kMb; }

  /// Runs a convolution three times, as a step that may be captured, and checks its result.
  void convolve(int64_t images) {
    const WindowAxis axis{.input = 32, .output = 32, .size = 3, .padding = 1};
    device->enter();
    device->beginCapture();
    for (int i = 0; i < 3; ++i) {
      device->run(kernel::Convolve{.shape = {.window = {{}, axis, axis}, .channels = kChannels},
                                   .x = {ones->data(), images, kPixels * kChannels},
                                   .weights = ones->data(),
                                   .y = {{outputs->data(), images, kPixels}, i > 0}});
    }
    device->endCapture();
    EXPECT_EQ(
        std::ranges::count(toHost(*device, outputs->data(), images * kPixels), 3 * 9 * kChannels),
        images * 30 * 30);
  }

  std::unique_ptr<Device> device;
  std::optional<DeviceArray<float>> ones;
  std::optional<DeviceArray<float>> outputs;
  int64_t bytesAtStart = 0;
};

TEST_F(ConvolutionWorkspace, GrowsToWhatIsNeededAndNeverBeyondItsLimit) {
  open(128);
  for (const int64_t images : {5, 7, 12, 16}) {
    convolve(images);
    if (hasCudnn()) {
      EXPECT_EQ(workspaceMb(), 10 * std::min<int64_t>(images, 12));
    }
    EXPECT_LE(workspaceMb(), 128);
  }
}

TEST_F(ConvolutionWorkspace, ALowLimitIsMetInBlocks) {
  open(1);
  convolve(kMaxImages);
  EXPECT_LE(workspaceMb(), 1);
}

TEST_F(ConvolutionWorkspace, TakesASmallerAlgorithmWhenMemoryIsShortOrAnAllocationFails) {
  for (const char* hidden : {"0", "1000"}) {
    unsetenv("PADDLE_EMULATOR_MB");
    ones.reset();
    outputs.reset();
    open(4096);
    leaveFree(30);
    setenv("PADDLE_EMULATOR_HIDDEN_MB", hidden, 1);
    convolve(4);
    EXPECT_LE(workspaceMb(), 1);
  }
}

TEST_F(ConvolutionWorkspace, MakesRoomForOtherAllocations) {
  open(4096);
  leaveFree(100);
  convolve(4);
  const DeviceArray<std::byte> activations(*device, 90 * kMb);
  convolve(4);
  EXPECT_LE(workspaceMb(), 91);
}

TEST_F(ConvolutionWorkspace, AGraphIsNotReplayedOnAWorkspaceThatHasMoved) {
  open(4096);
  for (const int64_t images : {1, 1, 1, 1, 2, 1, 1, 1}) convolve(images);
}

}  // namespace
}  // namespace paddle
