#include "paddle/math/cuda/Nccl.h"

#if __has_include(<nccl.h>)

#include <nccl.h>

#include <cstdio>

#include "paddle/utils/Library.h"

#define PADDLE_NCCL_FUNCTION(name) \
  decltype(::name)* const name = loadFunction<decltype(::name)>("libnccl.so.2", #name)

namespace paddle::cuda {
namespace {

/// One thread queues each operation for all GPUs at once, as a group.
class Nccl : public Interconnect {
 public:
  explicit Nccl(std::vector<std::shared_ptr<CudaGpu>> gpus)
      : gpus_(std::move(gpus)), ranks_(gpus_.size()) {
    std::vector<int> ordinals;
    for (const auto& gpu : gpus_) ordinals.push_back(gpu->ordinal());
    check(ncclCommInitAll(ranks_.data(), static_cast<int>(ranks_.size()), ordinals.data()));
  }

  ~Nccl() override {
    for (ncclComm_t rank : ranks_) {
      const ncclResult_t status = ncclCommDestroy(rank);
      if (status != ncclSuccess)
        std::fprintf(stderr, "NCCL failed: %s\n", ncclGetErrorString(status));
    }
  }

  void sum(std::span<float* const> arrays, int64_t count) override {
    asGroup([&](size_t i) {
      return ncclAllReduce(arrays[i], arrays[i], count, ncclFloat32, ncclSum, ranks_[i],
                           gpus_[i]->stream());
    });
  }

  void broadcast(int source, std::span<void* const> arrays, size_t bytes) override {
    asGroup([&](size_t i) {
      return ncclBroadcast(arrays[i], arrays[i], bytes, ncclUint8, source, ranks_[i],
                           gpus_[i]->stream());
    });
  }

 private:
  void check(ncclResult_t status) const {
    if (status != ncclSuccess) fail("NCCL failed: {}", ncclGetErrorString(status));
  }

  template <class Call>
  void asGroup(const Call& call) {
    check(ncclGroupStart());
    ncclResult_t status = ncclSuccess;
    for (size_t i = 0; i < ranks_.size() && status == ncclSuccess; ++i) status = call(i);
    const ncclResult_t ending = ncclGroupEnd();
    check(status);
    check(ending);
  }

  PADDLE_NCCL_FUNCTION(ncclGetErrorString);
  PADDLE_NCCL_FUNCTION(ncclCommInitAll);
  PADDLE_NCCL_FUNCTION(ncclCommDestroy);
  PADDLE_NCCL_FUNCTION(ncclGroupStart);
  PADDLE_NCCL_FUNCTION(ncclGroupEnd);
  PADDLE_NCCL_FUNCTION(ncclAllReduce);
  PADDLE_NCCL_FUNCTION(ncclBroadcast);

  std::vector<std::shared_ptr<CudaGpu>> gpus_;
  std::vector<ncclComm_t> ranks_;
};

}  // namespace

std::unique_ptr<Interconnect> connectWithNccl(std::vector<std::shared_ptr<CudaGpu>> gpus) {
  return std::make_unique<Nccl>(std::move(gpus));
}

}  // namespace paddle::cuda

#else

std::unique_ptr<paddle::Interconnect> paddle::cuda::connectWithNccl(
    std::vector<std::shared_ptr<CudaGpu>> gpus) {
  fail("training on {} GPUs needs NCCL, whose header was not found when this was built",
       gpus.size());
}

#endif
