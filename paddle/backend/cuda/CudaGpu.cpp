#include "paddle/backend/cuda/CudaGpu.h"

#include <cstring>

#include <cstdio>
#include "paddle/backend/cuda/Kernels.h"
#include "paddle/backend/cuda/Nccl.h"
#include "paddle/kernels/Kernel.h"

namespace paddle::cuda {
namespace {

class CudaGraph : public Gpu::CapturedGraph {
 public:
  CudaGraph(const CudaGpu& gpu, cudaGraph_t graph) : gpu_(gpu) {
    cudaGraphExec_t executable = nullptr;
    PADDLE_CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    executable_.reset(executable);
  }

  void replay() override {
    gpu_.makeCurrent();
    PADDLE_CUDA(cudaGraphLaunch(executable_.get(), gpu_.stream()));
  }

 private:
  const CudaGpu& gpu_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

/// What is queued on `waiting` from now on starts after what is on `awaited` so far.
void streamWait(cudaStream_t awaited, cudaStream_t waiting, cudaEvent_t event) {
  PADDLE_CUDA(cudaEventRecord(event, awaited));
  PADDLE_CUDA(cudaStreamWaitEvent(waiting, event, cudaEventWaitDefault));
}

}  // namespace

CudaGpu::CudaGpu(int ordinal, size_t convolutionWorkspace)
    : ordinal_(ordinal), context_(ordinal), convolver_(context_, cublas_, convolutionWorkspace) {}

CudaGpu::~CudaGpu() { waitUntilIdle(); }

void CudaGpu::waitUntilIdle() const noexcept {
  logFailure(cudaSetDevice(ordinal_), "cudaSetDevice");
  logFailure(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
  logFailure(cudaStreamSynchronize(sideStream_.get()), "cudaStreamSynchronize");
}

std::string CudaGpu::uuid() const {
  const auto& bytes = context_.properties().uuid.bytes;
  return {bytes, sizeof(bytes)};
}

// Under unified addressing, kernels reach pinned host memory by the host's own pointer.
void* CudaGpu::allocate(size_t bytes, Memory where) {
  makeCurrent();
  const auto lock = lockAllocations();
  void* memory = nullptr;
  const cudaError_t status = where == Memory::kHost
                                 ? cudaHostAlloc(&memory, bytes, cudaHostAllocMapped)
                                 : cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    if (where == Memory::kHost)
      throw OutOfMemory(fmt::format("there is no room for {} bytes of pinned host memory", bytes));
    if (convolver_.workspace().shrink()) return allocate(bytes, where);
    size_t unused = 0;
    size_t total = 0;
    PADDLE_CUDA(cudaMemGetInfo(&unused, &total));
    throw OutOfMemory(
        fmt::format("there is no room for {} bytes on GPU {}, which has {} of {} free", bytes,
                    ordinal_, unused, total));
  }
  check(status, "allocating memory");
  if (where == Memory::kHost) return std::memset(memory, 0, bytes);
  PADDLE_CUDA(cudaMemsetAsync(memory, 0, bytes, stream()));
  return memory;
}

void CudaGpu::release(void* memory, size_t /*bytes*/, Memory where) {
  waitUntilIdle();
  const auto lock = lockAllocations();
  logFailure(where == Memory::kHost ? cudaFreeHost(memory) : cudaFree(memory), "freeing memory");
}

void CudaGpu::upload(const void* host, void* device, size_t bytes) {
  makeCurrent();
  context_.upload(host, device, bytes);
}

void CudaGpu::download(const void* device, void* host, size_t bytes) {
  makeCurrent();
  // First, because a copy from pinned to ordinary host memory does not wait for the stream.
  PADDLE_CUDA(cudaStreamSynchronize(stream()));
  copy(device, host, bytes);
  PADDLE_CUDA(cudaStreamSynchronize(stream()));
}

void CudaGpu::copy(const void* from, void* to, size_t bytes) {
  makeCurrent();
  PADDLE_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
}

void CudaGpu::launchAlone(const Kernel& kernel) {
  std::visit(
      [&]<class K>(const K& work) {
        if constexpr (Convolves<K>) {
          convolver_.run(work);
        } else if constexpr (std::is_same_v<K, kernel::Gemm>) {
          isSmall(work) || work.c.size() == 0 ? cuda::launch(kernel, context_) : cublas_.gemm(work);
        } else {
          cuda::launch(kernel, context_);
        }
      },
      kernel.work);
}

// Each stretch of fusable kernels becomes one persistent kernel. All their commands go in one
// upload.
void CudaGpu::launch(std::span<const Kernel> kernels) {
  makeCurrent();
  struct Stretch {
    Range kernels;
    Range commands;
  };
  std::vector<Stretch> stretches;
  commands_.clear();
  bool isOpen = false;
  for (int64_t i = 0; i < std::ssize(kernels); ++i) {
    const int64_t start = std::ssize(commands_);
    const auto* gemm = std::get_if<kernel::Gemm>(&kernels[i].work);
    const bool isFusable =
        fusesLaunches_ && (!gemm || isSmall(*gemm)) && persistent::encode(kernels[i], commands_);
    if (!std::exchange(isOpen, isFusable) || !isFusable)
      stretches.push_back({{i, i}, {start, start}});
    stretches.back().kernels.end = i + 1;
    stretches.back().commands.end = std::ssize(commands_);
  }
  if (stretches.size() < kernels.size())
    context_.upload(commands_.data(), commandsOnDevice_.reserve(commands_.size(), commands_.size()),
                    commands_.size());

  for (const auto& [own, commands] : stretches) {
    if (own.size() > 1 && fusesLaunches_) {
      const std::span onDevice(commandsOnDevice_.data() + commands.begin, commands.size());
      fusesLaunches_ = persistent::launch(onDevice, context_);
      if (fusesLaunches_) continue;
      std::fprintf(stderr,
                   "GPU %d refuses cooperative launches, so small kernels run more slowly\n",
                   ordinal_);
    }
    for (const Kernel& kernel : kernels.subspan(own.begin, own.size())) launchAlone(kernel);
  }
}

// Thread-local mode lets other threads go on using their own GPUs meanwhile.
std::unique_ptr<Gpu::CapturedGraph> CudaGpu::capture(std::span<const Kernel> kernels) {
  makeCurrent();
  PADDLE_CUDA(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
  std::exception_ptr failure;
  try {
    for (const Kernel& kernel : kernels) launchAlone(kernel);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream(), &captured);
  const Owned<cudaGraph_t, cudaGraphDestroy> graph(captured);
  if (failure) std::rethrow_exception(failure);
  check(status, "cudaStreamEndCapture");
  return std::make_unique<CudaGraph>(*this, graph.get());
}

void CudaGpu::addAsync(const float* from, float* to, int64_t count) {
  startAsync();
  addInBackground(from, to, count, sideStream_.get());
}

void CudaGpu::joinRanks(const GpuRanks& ranks) {
  makeCurrent();
  allReduce_ = connectRanksWithNccl(ranks);
}

void CudaGpu::allReduceAsync(float* array, int64_t count) {
  startAsync();
  allReduce_(array, count, sideStream_.get());
}

void CudaGpu::startAsync() {
  makeCurrent();
  streamWait(stream(), sideStream_.get(), reached_.get());
}

void CudaGpu::waitForAsync() {
  makeCurrent();
  streamWait(sideStream_.get(), stream(), reached_.get());
}

}  // namespace paddle::cuda
