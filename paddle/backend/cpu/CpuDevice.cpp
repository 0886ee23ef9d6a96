#include "paddle/backend/cpu/CpuDevice.h"

#include <cblas.h>
#include <hwy/targets.h>
#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <new>

#include "paddle/backend/cpu/Gemm.h"
#include "paddle/backend/cpu/Kernels.h"
#include "paddle/kernels/Kernel.h"
#include "paddle/tensor/HostMemory.h"

#if defined(__x86_64__)
#include <pmmintrin.h>
#include "paddle/backend/cpu/Bf16Gemm.h"
#endif

namespace paddle {
namespace {

constexpr std::align_val_t kCacheLine{64};

// Allocations of this size and above use mmap: pages that are never written then cost nothing, and
// huge pages spare a sparse update a TLB miss for each row.
constexpr size_t kHugePage = size_t{2} << 20;

std::atomic<size_t> mappedBytes = 0;

template <kernel::Portable K>
void runPortable(const K& work) {
  double cyclesEach = 2;
  if constexpr (requires { work.cycles(); }) cyclesEach = work.cycles();
  parallelFor(work.rows(), cyclesEach * work.cols(), [&](Range rows) {
    const K own = work;  // A local copy cannot alias the output.
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = 0; column < own.cols(); ++column) own(row, column);
    }
  });
}

/// Rounds up to whole cache lines, to avoid false sharing between threads.
size_t wholeLines(size_t bytes) { return (bytes + 63) / 64 * 64; }

}  // namespace

CpuDevice::CpuDevice(Blas blas) : blas_(blas) {
  // This holds for the whole process, and so for a NumPy that shares it.
  if (blas == Blas::kOpenBlas) openblas_set_num_threads(1);
}

void CpuDevice::enter() {
#if defined(__x86_64__)
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
}

void* CpuDevice::allocate(size_t bytes, Memory /*where*/) {
  if (bytes < kHugePage)
    return std::memset(::operator new(wholeLines(bytes), kCacheLine), 0, bytes);

  void* memory = MAP_FAILED;
  const size_t limit = memoryLimit();
  if (bytes <= limit && mappedBytes + bytes <= limit) {
    memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  if (memory == MAP_FAILED) {
    throw OutOfMemory(fmt::format(
        "there is no room for {} bytes; this process may have {} of memory, and {} are in use",
        bytes, limit, mappedBytes.load()));
  }
  mappedBytes += bytes;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void CpuDevice::release(void* memory, size_t bytes, Memory /*where*/) {
  if (bytes < kHugePage) return ::operator delete(memory, kCacheLine);
  munmap(memory, bytes);
  mappedBytes -= bytes;
}

void CpuDevice::copy(const void* from, void* to, size_t bytes) { std::memcpy(to, from, bytes); }

void CpuDevice::launch(const Kernel& kernel) {
  std::visit(
      [this]<class K>(const K& work) {
        if constexpr (std::is_same_v<K, kernel::Gemm>) {
          cpu::gemm(work, blas_);
        } else if constexpr (kernel::Portable<K>) {
          runPortable(work);
        } else if constexpr (kernel::PortableByTeam<K>) {
          parallelFor(work.items(), work.cycles(), [&](Range items) {
            for (int64_t i = items.begin; i < items.end; ++i) work(i, kernel::SerialTeam());
          });
        } else {
          cpu::run(work);
        }
      },
      kernel.work);
}

void CpuDevice::addAsync(const float* from, float* to, int64_t count) {
  run(kernel::Unary{.x = {from, 1, count}, .y = addTo({to, 1, count})});
}

std::vector<std::unique_ptr<Device>> cpuDevices(int count, Blas blas, Precision precision) {
  if (precision == Precision::kTf32)
    fail("--precision=tf32 needs a GPU, and this run is on the CPU");
  if (precision == Precision::kBf16) {
    if (blas != Blas::kBuiltIn) fail("--precision=bf16 needs --blas=builtin");
    if (const auto reason = cpu::bf16::whyUnsupported())
      fail("--precision=bf16 would be slower than float32: {}", *reason);
  }
  std::vector<std::unique_ptr<Device>> devices(count);
  for (auto& device : devices) {
    device = std::make_unique<CpuDevice>(blas);
    device->setPrecision(precision);
  }
  return devices;
}

const char* instructionSet() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

}  // namespace paddle
