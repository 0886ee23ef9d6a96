// Devices and their memory. New memory is full of NaNs, an inaccessible page follows it, and no
// address is used twice.

#include <sys/mman.h>

#include <cstring>
#include <map>

#include <span>
#include <string>
#include "paddle/backend/tests/emulator/Emulator.h"

namespace paddle::emulator {
namespace {

constexpr size_t kPage = 4096;

struct Allocation {
  std::span<char> pages;
  size_t bytes;
  int owner;
};

thread_local int current = 0;
std::map<const char*, Allocation> allocations;
std::map<int, size_t> bytesInUse;

size_t capacity() { return std::stoull(setting("MB", "2048").data()) << 20; }
size_t roundUp(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

cudaError_t allocate(void** address, size_t bytes, int owner) {
  const auto held = lock();
  requireNoCapture("an allocation");
  if (owner != kPinnedHost && bytesInUse[owner] + bytes > capacity())
    return cudaErrorMemoryAllocation;
  const size_t size = roundUp(bytes, kPage);
  auto* pages = static_cast<char*>(mmap(nullptr, size + kPage, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (pages == MAP_FAILED) return cudaErrorMemoryAllocation;
  mprotect(pages + size, kPage, PROT_NONE);
  char* first = pages + size - roundUp(bytes, 16);
  constexpr size_t kMaxPoisoned = 1 << 20;
  std::memset(first, 0xFF, std::min(roundUp(bytes, 16), kMaxPoisoned));
  std::memset(first + bytes, 0xFF, roundUp(bytes, 16) - bytes);
  allocations[first] = {{pages, size}, bytes, owner};
  bytesInUse[owner] += bytes;
  *address = first;
  trace("allocate");
  return cudaSuccess;
}

}  // namespace

int currentGpu() { return current; }

std::optional<int> ownerOf(const void* address, size_t bytes) {
  const auto* first = static_cast<const char*>(address);
  const auto after = allocations.upper_bound(first);
  if (after == allocations.begin()) return std::nullopt;
  const auto& [start, allocation] = *std::prev(after);
  if (first >= start + allocation.bytes) return std::nullopt;
  require(first + bytes <= start + allocation.bytes, "{} bytes run past their allocation", bytes);
  return allocation.owner;
}

void requireOnGpu(const void* address, size_t bytes, std::string_view what) {
  const std::optional<int> owner = ownerOf(address, bytes);
  require(bytes == 0 || owner == current || owner == kPinnedHost, "{} is not on GPU {}", what,
          current);
}

}  // namespace paddle::emulator

using namespace paddle::emulator;

/// For tests.
extern "C" size_t emulatedBytesInUse(int gpu) {
  const auto held = lock();
  return bytesInUse[gpu];
}

cudaError_t cudaGetDeviceCount(int* count) {
  const char* given = std::getenv("PADDLE_TEST_GPUS");
  *count = given ? std::stoi(given) : 4;
  return *count > 0 ? cudaSuccess : *count == 0 ? cudaErrorNoDevice : cudaErrorInsufficientDriver;
}

cudaError_t cudaSetDevice(int device) {
  current = device;
  return cudaSuccess;
}

// One small multiprocessor, so that even a test's kernels have more work than threads.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  *prop = {.name = "emulator"};
  prop->uuid.bytes[0] = static_cast<char>(device);
  prop->major = std::stoi(setting("MAJOR", "9").data());
  prop->multiProcessorCount = 1;
  prop->maxThreadsPerMultiProcessor = 256;
  prop->cooperativeLaunch = 1;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorInsufficientDriver ? "the driver is too old" : "an emulated error";
}

// Under the setting HIDDEN_MB it reports more than there is, as when another process is quicker.
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const auto held = lock();
  requireNoCapture("cudaMemGetInfo");
  *total = capacity() + (std::stoull(setting("HIDDEN_MB", "0").data()) << 20);
  *free = *total - std::min(*total, bytesInUse[current]);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** devPtr, size_t size) { return allocate(devPtr, size, current); }
cudaError_t cudaMallocHost(void** ptr, size_t size) { return allocate(ptr, size, kPinnedHost); }
cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned /*flags*/) {
  return allocate(pHost, size, kPinnedHost);
}

cudaError_t cudaFree(void* devPtr) {
  const auto held = lock();
  requireNoCapture("cudaFree");
  const auto found = allocations.find(static_cast<char*>(devPtr));
  require(found != allocations.end(), "cudaFree of what is not allocated");
  const Allocation allocation = found->second;
  synchronizeGpu(allocation.owner);
  for (size_t i = allocation.bytes; i % 16 != 0; ++i)
    require(found->first[i] == '\xFF', "a write past the end of {} bytes", allocation.bytes);
  allocations.erase(found);
  bytesInUse[allocation.owner] -= allocation.bytes;
  mmap(allocation.pages.data(), allocation.pages.size(), PROT_NONE,
       MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return cudaSuccess;
}
cudaError_t cudaFreeHost(void* ptr) { return cudaFree(ptr); }

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  const auto held = lock();
  requireOnGpu(devPtr, count, "the target of a memset");
  trace("memset");
  enqueue(stream, [=] { std::memset(devPtr, value, count); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  const auto held = lock();
  if (count == 0) return cudaSuccess;
  requireNoCapture("a copy");
  const std::optional<int> source = ownerOf(src, count);
  const std::optional<int> target = ownerOf(dst, count);
  require(source.has_value(), "a copy from pageable memory, which would wait for the GPU");
  require(static_cast<size_t>(std::abs(static_cast<char*>(dst) - static_cast<const char*>(src))) >=
              count,
          "a copy overlaps itself");
  trace(!target ? "download" : source == kPinnedHost ? "upload" : "copy");
  enqueue(stream, [=] { std::memcpy(dst, src, count); });
  if (!target) completionOf(stream)();
  return cudaSuccess;
}
