#include "paddle/backend/gpu/GpuDevice.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

constexpr int64_t kStageAlignment = 256;
constexpr int64_t kMinArenaBytes = 1 << 20;
constexpr size_t kMaxGarbageBlock = 1 << 20;
constexpr size_t kMaxGarbageBytes = 64 << 20;
constexpr size_t kMaxWaitingBytes = 256 << 10;  // Anything larger is worth an upload of its own.

}  // namespace

GpuDevice::GpuDevice(std::shared_ptr<Gpu> gpu, int ordinal, bool usesGraphs)
    : gpu_(std::move(gpu)), ordinal_(ordinal), usesGraphs_(usesGraphs) {}

GpuDevice::~GpuDevice() {
  const auto freeAll = [&] {
    const std::scoped_lock lock(gpu_->mutex);
    freeGarbage();
  };
  freeAll();  // Deferred kernels still need the arenas.
  arenas_.clear();
  freeAll();
}

std::unique_lock<std::mutex> GpuDevice::lockAndFlush() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  std::unique_lock lock(gpu_->mutex);
  flush();
  return lock;
}

void GpuDevice::flush() {
  uploadStaged();
  graphs_.launchOn(*gpu_);
}

void GpuDevice::uploadStaged() {
  if (waiting_.empty()) return;
  const auto clear = [](std::vector<std::byte>* bytes) { bytes->clear(); };
  const std::unique_ptr<std::vector<std::byte>, decltype(clear)> guard(&waiting_);
  gpu_->upload(waiting_.data(), arenas_.back().data() + staged_ - waiting_.size(), waiting_.size());
}

void GpuDevice::enter() {
  endCapture();
  graphs_.startJob();
  if (arenas_.size() > 1) arenas_.erase(arenas_.begin(), arenas_.end() - 1);
  staged_ = 0;
}

void* GpuDevice::allocate(size_t bytes, Memory where) {
  const std::scoped_lock lock(gpu_->mutex);
  try {
    return gpu_->allocate(bytes, where);
  } catch (const OutOfMemory&) {
    freeGarbage();
    return gpu_->allocate(bytes, where);
  }
}

// Freeing waits for the GPU. The buffers of a recurrent group's late steps go on growing for many
// batches, so small blocks are kept until there are enough to be worth a wait.
void GpuDevice::release(void* memory, size_t bytes, Memory where) {
  const std::scoped_lock lock(gpu_->mutex);
  garbage_.push_back({memory, bytes, where});
  garbageBytes_ += bytes;
  if (bytes > kMaxGarbageBlock || garbageBytes_ > kMaxGarbageBytes) freeGarbage();
}

void GpuDevice::freeGarbage() {
  try {
    flush();
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  for (const auto& [memory, bytes, where] : std::exchange(garbage_, {}))
    gpu_->release(memory, bytes, where);
  garbageBytes_ = 0;
}

// A small upload joins the staged data, and a deferred kernel then moves it to its place.
void GpuDevice::upload(const void* host, void* device, size_t bytes) {
  const bool isWords = (bytes | reinterpret_cast<uintptr_t>(device)) % sizeof(int32_t) == 0;
  if (isCapturing_ && isWords && bytes <= kMaxWaitingBytes) {
    return run(kernel::GatherIds{.ids = static_cast<const int32_t*>(stage(host, bytes)),
                                 .count = static_cast<int64_t>(bytes / sizeof(int32_t)),
                                 .y = static_cast<int32_t*>(device)});
  }
  const auto lock = lockAndFlush();
  gpu_->upload(host, device, bytes);
}

void GpuDevice::download(const void* device, void* host, size_t bytes) {
  const auto lock = lockAndFlush();
  gpu_->download(device, host, bytes);
  ++downloads_;
}

void GpuDevice::copy(const void* from, void* to, size_t bytes) {
  const auto lock = lockAndFlush();
  gpu_->copy(from, to, bytes);
}

// No deferred kernel uses this address yet, so the copy may overtake them. A step that stages the
// same sizes gets the same addresses, so its CUDA graph can be replayed.
const void* GpuDevice::stage(const void* host, size_t bytes) {
  const int64_t size = (static_cast<int64_t>(bytes) / kStageAlignment + 1) * kStageAlignment;
  const bool isFull = arenas_.empty() || staged_ + size > arenas_.back().size();
  const bool isLarge = bytes > kMaxWaitingBytes;
  if (isFull || isLarge) {
    const std::scoped_lock lock(gpu_->mutex);
    uploadStaged();
  }
  if (isFull) {
    arenas_.emplace_back(*this, std::max(kMinArenaBytes, 2 * (staged_ + size)));
    staged_ = 0;
  }
  std::byte* address = arenas_.back().data() + std::exchange(staged_, staged_ + size);
  if (isLarge) {
    const std::scoped_lock lock(gpu_->mutex);
    gpu_->upload(host, address, bytes);
  } else {
    const auto* first = static_cast<const std::byte*>(host);
    waiting_.insert(waiting_.end(), first, first + bytes);
    waiting_.resize(waiting_.size() + size - bytes);
  }
  return address;
}

void GpuDevice::launch(const Kernel& kernel) {
  if (isCapturing_ && graphs_.add(kernel)) return;
  const auto lock = lockAndFlush();
  gpu_->launch({&kernel, 1});
}

void GpuDevice::endCapture() {
  isCapturing_ = false;
  const auto lock = lockAndFlush();
}

void GpuDevice::addAsync(const float* from, float* to, int64_t count) {
  const auto lock = lockAndFlush();
  gpu_->addAsync(from, to, count);
}

void GpuDevice::joinRanks(const GpuRanks& ranks) {
  const auto lock = lockAndFlush();
  gpu_->joinRanks(ranks);
}

void GpuDevice::allReduceAsync(float* array, int64_t count) {
  const auto lock = lockAndFlush();
  gpu_->allReduceAsync(array, count);
}

void GpuDevice::startAsync() {
  const auto lock = lockAndFlush();
  gpu_->startAsync();
}

void GpuDevice::waitForAsync() {
  const auto lock = lockAndFlush();
  gpu_->waitForAsync();
}

}  // namespace paddle
