#include "paddle/backend/cuda/Nccl.h"

#if __has_include(<nccl.h>)

#include <nccl.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "paddle/base/Library.h"

#define PADDLE_NCCL_FUNCTION(name) \
  decltype(::name)* const name = loadFunction<decltype(::name)>("libnccl.so.2", #name)

namespace paddle::cuda {
namespace {

struct NcclLibrary {
  /// With NVLS the NVSwitch does the additions, in an order that may differ from run to run.
  NcclLibrary() { setenv("NCCL_NVLS_ENABLE", "0", /*replace=*/0); }

  void check(ncclResult_t status) const {
    if (status != ncclSuccess) fail("NCCL failed: {}", ncclGetErrorString(status));
  }

  void destroy(ncclComm_t rank) const {
    const ncclResult_t status = ncclCommDestroy(rank);
    if (status != ncclSuccess)
      std::fprintf(stderr, "NCCL failed: %s\n", ncclGetErrorString(status));
  }

  PADDLE_NCCL_FUNCTION(ncclGetErrorString);
  PADDLE_NCCL_FUNCTION(ncclGetUniqueId);
  PADDLE_NCCL_FUNCTION(ncclCommInitRank);
  PADDLE_NCCL_FUNCTION(ncclCommInitAll);
  PADDLE_NCCL_FUNCTION(ncclCommDestroy);
  PADDLE_NCCL_FUNCTION(ncclGroupStart);
  PADDLE_NCCL_FUNCTION(ncclGroupEnd);
  PADDLE_NCCL_FUNCTION(ncclAllReduce);
  PADDLE_NCCL_FUNCTION(ncclBroadcast);
};

/// One thread queues each operation for all GPUs at once, as a group.
class Nccl : public Interconnect, NcclLibrary {
 public:
  explicit Nccl(std::vector<std::shared_ptr<CudaGpu>> gpus)
      : gpus_(std::move(gpus)), ranks_(gpus_.size()) {
    std::vector<int> ordinals;
    for (const auto& gpu : gpus_) ordinals.push_back(gpu->ordinal());
    check(ncclCommInitAll(ranks_.data(), static_cast<int>(ranks_.size()), ordinals.data()));
  }

  ~Nccl() override {
    for (ncclComm_t rank : ranks_) destroy(rank);
  }

  void allReduce(std::span<float* const> arrays, int64_t count) override {
    allReduceOn(&CudaGpu::stream, arrays, count);
  }
  void allReduceAsync(std::span<float* const> arrays, int64_t count) override {
    allReduceOn(&CudaGpu::sideStream, arrays, count);
  }

  void broadcast(std::span<const Broadcast> broadcasts) override {
    asGroup(broadcasts.size(), [&](size_t call, size_t i) {
      const auto& [source, arrays, bytes] = broadcasts[call];
      return ncclBroadcast(arrays[i], arrays[i], bytes, ncclUint8, source, ranks_[i],
                           gpus_[i]->stream());
    });
  }

 private:
  void allReduceOn(cudaStream_t (CudaGpu::*streamOf)() const, std::span<float* const> arrays,
                   int64_t count) {
    asGroup(1, [&](size_t /*call*/, size_t i) {
      return ncclAllReduce(arrays[i], arrays[i], count, ncclFloat32, ncclSum, ranks_[i],
                           (*gpus_[i].*streamOf)());
    });
  }

  /// Makes `call(index of the call, rank)` for each of so many calls and each rank.
  template <class Call>
  void asGroup(size_t calls, const Call& call) {
    const auto lock = lockAllocations();
    check(ncclGroupStart());
    ncclResult_t status = ncclSuccess;
    for (size_t i = 0; i < calls * ranks_.size() && status == ncclSuccess; ++i)
      status = call(i / ranks_.size(), i % ranks_.size());
    const ncclResult_t ending = ncclGroupEnd();
    check(status);
    check(ending);
  }

  std::vector<std::shared_ptr<CudaGpu>> gpus_;
  std::vector<ncclComm_t> ranks_;
};

}  // namespace

std::unique_ptr<Interconnect> connectWithNccl(std::vector<std::shared_ptr<CudaGpu>> gpus) {
  return std::make_unique<Nccl>(std::move(gpus));
}

AllReduce connectRanksWithNccl(const GpuRanks& ranks) {
  const NcclLibrary nccl;
  ncclUniqueId id{};
  if (ranks.rank.index == 0) nccl.check(nccl.ncclGetUniqueId(&id));
  std::memcpy(&id, ranks.allGather(id.internal)[0].data(), sizeof(id));
  ncclComm_t opened = nullptr;
  nccl.check(nccl.ncclCommInitRank(&opened, ranks.rank.count, id, ranks.rank.index));
  const std::shared_ptr<ncclComm> own(opened, [nccl](ncclComm_t rank) { nccl.destroy(rank); });
  return [nccl, own](float* array, int64_t count, cudaStream_t stream) {
    nccl.check(nccl.ncclAllReduce(array, array, count, ncclFloat32, ncclSum, own.get(), stream));
  };
}

}  // namespace paddle::cuda

#else

paddle::cuda::AllReduce paddle::cuda::connectRanksWithNccl(const GpuRanks& ranks) {
  fail("training on {} ranks' GPUs needs NCCL, whose header was not found when this was built",
       ranks.rank.count);
}

std::unique_ptr<paddle::Interconnect> paddle::cuda::connectWithNccl(
    std::vector<std::shared_ptr<CudaGpu>> gpus) {
  fail("training on {} GPUs needs NCCL, whose header was not found when this was built",
       gpus.size());
}

#endif
