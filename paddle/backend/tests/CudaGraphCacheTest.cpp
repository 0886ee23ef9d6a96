#include "paddle/backend/gpu/CudaGraphCache.h"

#include "paddle/base/tests/TestSupport.h"
#include "paddle/kernels/Kernel.h"

namespace paddle {
namespace {

/// Writes L for an eager launch, C for a capture and R for a replay.
struct RecordingGpu : Gpu {
  struct Graph : CapturedGraph {
    explicit Graph(std::string& log) : calls(log) {}
    void replay() override { calls += 'R'; }
    std::string& calls;
  };

  void launch(std::span<const Kernel>) override {
    calls += 'L';
    if (std::exchange(failsOnce, false)) throw OutOfMemory("no room for a workspace");
  }
  std::unique_ptr<CapturedGraph> capture(std::span<const Kernel>) override {
    calls += 'C';
    if (!canCapture) fail("another thread has waited for the GPU");
    return std::make_unique<Graph>(calls);
  }
  int64_t workspaceVersion() const override { return version; }

  std::string name() const override { return {}; }
  std::string uuid() const override { return {}; }
  bool hasReducedPrecision() const override { return false; }
  void* allocate(size_t, Memory) override { return nullptr; }
  void release(void*, size_t, Memory) override {}
  void upload(const void*, void*, size_t) override {}
  void download(const void*, void*, size_t) override {}
  void copy(const void*, void*, size_t) override {}
  void addAsync(const float*, float*, int64_t) override {}
  void startAsync() override {}
  void waitForAsync() override {}
  void joinRanks(const GpuRanks&) override {}
  void allReduceAsync(float*, int64_t) override {}

  std::string calls;
  bool canCapture = true;
  bool failsOnce = false;
  int64_t version = 0;
};

struct GraphCache : testing::Test {
  void runSteps(int count, int jobsEach = 1) {
    for (int step = 0; step < count; ++step) {
      for (int job = 0; job < jobsEach; ++job) cache.startJob();
      for (int i = 0; i < 3; ++i) cache.add({kernel::Fill{}});
      cache.launchOn(gpu);
    }
  }

  RecordingGpu gpu;
  CudaGraphCache cache;
};

TEST_F(GraphCache, CapturesOnlyKernelsThatHaveRunToTheEnd) {
  gpu.failsOnce = true;
  EXPECT_THROW(runSteps(1), OutOfMemory);
  runSteps(4);
  EXPECT_EQ(gpu.calls, "LLLCRR");
}

TEST_F(GraphCache, LaunchesWhatItCannotCaptureAndSoonStopsTrying) {
  gpu.canCapture = false;
  runSteps(7);
  EXPECT_EQ(gpu.calls, "LLCLCLCLLL");
}

TEST_F(GraphCache, DoesNotCaptureWhatRepeatsOnlyNowAndThen) {
  runSteps(5, /*jobsEach=*/20);
  EXPECT_EQ(gpu.calls, "LLLLL");
}

TEST_F(GraphCache, DropsAGraphWhoseWorkspaceHasMoved) {
  runSteps(3);
  ++gpu.version;
  runSteps(3);
  EXPECT_EQ(gpu.calls, "LLCRLLCR");
}

}  // namespace
}  // namespace paddle
