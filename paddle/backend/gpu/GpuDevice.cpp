#include "paddle/backend/gpu/GpuDevice.h"

namespace paddle {
namespace {

constexpr int64_t kStageAlignment = 256;
constexpr int64_t kMinArenaBytes = 1 << 20;

}  // namespace

GpuDevice::GpuDevice(std::shared_ptr<Gpu> gpu, int ordinal, bool usesGraphs)
    : gpu_(std::move(gpu)), ordinal_(ordinal), usesGraphs_(usesGraphs) {}

GpuDevice::~GpuDevice() { arenas_.clear(); }

std::unique_lock<std::mutex> GpuDevice::lockAndFlush() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  std::unique_lock lock(gpu_->mutex);
  graphs_.launchOn(*gpu_);
  return lock;
}

void GpuDevice::enter() {
  isCapturing_ = false;  // The last job may have ended in an error.
  if (arenas_.size() > 1) arenas_.erase(arenas_.begin(), arenas_.end() - 1);
  staged_ = 0;
}

void* GpuDevice::allocate(size_t bytes, Memory where) {
  const std::scoped_lock lock(gpu_->mutex);
  return gpu_->allocate(bytes, where);
}

void GpuDevice::release(void* memory, size_t bytes, Memory where) {
  const std::scoped_lock lock(gpu_->mutex);
  try {
    graphs_.launchOn(*gpu_);
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  gpu_->release(memory, bytes, where);
}

void GpuDevice::upload(const void* host, void* device, size_t bytes) {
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
  if (arenas_.empty() || staged_ + size > arenas_.back().size()) {
    arenas_.emplace_back(*this, std::max(kMinArenaBytes, 2 * (staged_ + size)));
    staged_ = 0;
  }
  std::byte* address = arenas_.back().data() + std::exchange(staged_, staged_ + size);
  const std::scoped_lock lock(gpu_->mutex);
  if (bytes > 0) gpu_->upload(host, address, bytes);
  return address;
}

void GpuDevice::launch(const Kernel& kernel) {
  if (isCapturing_ && graphs_.add(kernel)) return;
  const auto lock = lockAndFlush();
  gpu_->launch(kernel);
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

void GpuDevice::waitForAsync() {
  const auto lock = lockAndFlush();
  gpu_->waitForAsync();
}

}  // namespace paddle
