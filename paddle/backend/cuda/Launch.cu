#include <cooperative_groups.h>

#include <cstring>

#include "paddle/backend/cuda/Convolution.h"
#include "paddle/backend/cuda/Elementwise.cuh"
#include "paddle/backend/cuda/Gemm.cuh"
#include "paddle/backend/cuda/Reductions.cuh"
#include "paddle/backend/cuda/RnnCells.cuh"
#include "paddle/backend/cuda/Rotary.cuh"
#include "paddle/backend/cuda/RowNorms.cuh"
#include "paddle/backend/cuda/SegmentReduce.cuh"
#include "paddle/backend/cuda/Softmax.cuh"
#include "paddle/backend/cuda/SparseOps.cuh"
#include "paddle/backend/cuda/SparseRowGrad.cuh"
#include "paddle/backend/cuda/TopK.cuh"
#include "paddle/kernels/Kernel.h"

namespace paddle::cuda {

template <kernel::Portable K>
Grid gridOf(const K& k) {
  return {.threads = k.rows() * k.cols(), .cols = k.cols()};
}
template <kernel::Portable K>
__device__ void execute(const K& k, Pass pass) {
  forEachElement(pass.grid.threads / pass.grid.cols, pass.grid.cols, k);
}

namespace {

template <class K>
concept Fusable = requires(const K& k) {
  gridOf(k);
};

template <Fusable K>
__global__ void __launch_bounds__(kBlock) oneKernel(K k, Pass pass) {
  execute(k, pass);
}

template <kernel::PortableByTeam K>
__global__ void warpPerTeamKernel(K k, int64_t items) {
  forEachByWarp(items, k);
}

/// Precedes the bytes of a kernel.
struct alignas(16) Command {
  Grid grid;
  uint32_t type;  // Its index in kernel::Any.
  int32_t bytes;  // To the next command.
};

template <size_t kType>
__device__ __attribute__((noinline)) void executeCommand(const Command* command, Pass pass) {
  using K = std::variant_alternative_t<kType, kernel::Any>;
  if constexpr (Fusable<K>) execute(K(*reinterpret_cast<const K*>(command + 1)), pass);
}

template <size_t... kTypes>
__device__ void dispatch(const Command* command, Pass pass, std::index_sequence<kTypes...>) {
  const uint32_t type = command->type;
  ((type == kTypes ? executeCommand<kTypes>(command, pass) : void()), ...);
}

constexpr int kPersistentBlocksPerSm = 2;  // With more, a barrier takes longer.

__global__ void __launch_bounds__(kBlock, kPersistentBlocksPerSm)
    persistentKernel(const std::byte* next, const std::byte* end, void* partialSums) {
  while (next < end) {
    const auto* command = reinterpret_cast<const Command*>(next);
    for (int pass = 0; pass < command->grid.passes && command->grid.threads > 0; ++pass) {
      dispatch(command, {command->grid, pass, partialSums},
               std::make_index_sequence<std::variant_size_v<kernel::Any>>());
      cooperative_groups::this_grid().sync();
    }
    next += command->bytes;
  }
}

__global__ void addKernel(const float* from, float* to, int64_t count) {
  for (int64_t i = globalThreadIndex(); i < count; i += threadCount()) to[i] += from[i];
}

template <class K>
void launchAlone(const K& k, StreamContext& context) {
  if constexpr (Fusable<K>) {
    const Grid grid = gridOf(k);
    for (int pass = 0; pass < grid.passes && grid.threads > 0; ++pass) {
      launchKernel(oneKernel<K>, blocksFor(grid.threads, context), context.stream(), k,
                   Pass{grid, pass, context.partialSums()});
    }
  } else if constexpr (kernel::PortableByTeam<K>) {
    if (k.items() == 0) return;
    launchKernel(warpPerTeamKernel<K>, blocksFor(k.items() * kWarp, context), context.stream(), k,
                 k.items());
  } else if constexpr (!Convolves<K>) {
    run(k, context);
  }
}

template <class K>
bool encodeAs(uint32_t type, const K& k, std::vector<std::byte>& commands) {
  constexpr int64_t kMaxThreads = 1 << 20;
  if constexpr (Fusable<K>) {
    const Grid grid = gridOf(k);
    if (grid.threads > kMaxThreads) return false;
    const Command command{grid, type, sizeof(Command) * (1 + divCeil(sizeof(K), sizeof(Command)))};
    commands.resize(commands.size() + command.bytes);
    std::byte* place = &commands[commands.size() - command.bytes];
    std::memcpy(place, &command, sizeof(Command));
    std::memcpy(place + sizeof(Command), &k, sizeof(K));
  }
  return Fusable<K>;
}

}  // namespace

void launch(const Kernel& kernel, StreamContext& context) {
  std::visit([&](const auto& k) { launchAlone(k, context); }, kernel.work);
}

bool persistent::encode(const Kernel& kernel, std::vector<std::byte>& commands) {
  return std::visit([&](const auto& k) { return encodeAs(kernel.work.index(), k, commands); },
                    kernel.work);
}

bool persistent::launch(std::span<const std::byte> commandsOnDevice, StreamContext& context) {
  int resident = 0;  // Turing has shared memory for only one.
  PADDLE_CUDA(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, persistentKernel, kBlock, 0));
  if (resident == 0) return false;
  cudaLaunchAttribute cooperative{.id = cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{.gridDim = context.properties().multiProcessorCount *
                                             std::min(resident, kPersistentBlocksPerSm),
                                  .blockDim = kBlock,
                                  .stream = context.stream(),
                                  .attrs = &cooperative,
                                  .numAttrs = 1};
  const std::byte* first = commandsOnDevice.data();
  const cudaError_t status = cudaLaunchKernelEx(
      &config, persistentKernel, first, first + commandsOnDevice.size(), context.partialSums());
  if (status == cudaErrorCooperativeLaunchTooLarge || status == cudaErrorNotSupported) {
    cudaGetLastError();
    return false;
  }
  check(status, "launching a persistent kernel");
  return true;
}

void addInBackground(const float* from, float* to, int64_t count, cudaStream_t stream) {
  constexpr unsigned kFewBlocks = 16;
  launchKernel(addKernel, kFewBlocks, stream, from, to, count);
}

cudaError_t probeKernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, addKernel);
}

}  // namespace paddle::cuda
