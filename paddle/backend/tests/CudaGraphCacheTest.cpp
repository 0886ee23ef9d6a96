#include "paddle/backend/gpu/CudaGraphCache.h"

#include "paddle/base/tests/TestSupport.h"
#include "paddle/kernels/Kernel.h"

namespace paddle {
namespace {

/// Runs out of memory in its first launch.
struct CrowdedGpu : Gpu {
  void launch(const Kernel&) override {
    if (launches++ == 0) throw OutOfMemory("no room for a workspace");
  }
  std::unique_ptr<CapturedGraph> capture(std::span<const Kernel>) override {
    fail("it is recorded");
  }

  std::string name() const override { return {}; }
  void* allocate(size_t, Memory) override { return nullptr; }
  void release(void*, size_t, Memory) override {}
  void upload(const void*, void*, size_t) override {}
  void download(const void*, void*, size_t) override {}
  void copy(const void*, void*, size_t) override {}
  void addAsync(const float*, float*, int64_t) override {}
  void waitForAsync() override {}
  void joinRanks(const GpuRanks&) override {}
  void allReduceAsync(float*, int64_t) override {}

  int launches = 0;
};

TEST(CudaGraphCache, CapturesOnlyKernelsThatHaveRunToTheEnd) {
  CrowdedGpu gpu;
  CudaGraphCache cache;
  const auto launchThree = [&] {
    for (int i = 0; i < 3; ++i) cache.add({kernel::Fill{}});
    cache.launchOn(gpu);
  };
  EXPECT_THROW(launchThree(), OutOfMemory);
  launchThree();
  EXPECT_EQ(gpu.launches, 4);
}

}  // namespace
}  // namespace paddle
