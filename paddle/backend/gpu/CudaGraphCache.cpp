#include "paddle/backend/gpu/CudaGraphCache.h"

#include <glog/logging.h>

#include <algorithm>
#include <cstring>

#include <utility>
#include "paddle/kernels/Kernel.h"

namespace paddle {
namespace {

constexpr size_t kMinKernels = 3;
constexpr size_t kMaxKernels = 4096;
constexpr size_t kMaxEntries = 32;
// Variable shapes repeat now and then by chance, and a capture costs more than several launches.
constexpr int kRunsBeforeCapture = 2;
constexpr int kMaxAttempts = 3;
constexpr int64_t kMaxJobsBetweenRuns = 6;

template <class T>
void appendBytes(T value, std::string& bytes) {
  if constexpr (!std::is_empty_v<T>) {
#if __has_builtin(__builtin_clear_padding)  // Without it, equal keys may differ: a cache miss.
    __builtin_clear_padding(&value);
#endif
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }
}

template <class K>
void appendArguments(const K& kernel, std::string& bytes) {
  const size_t start = bytes.size();
  appendBytes(kernel, bytes);
  if constexpr (requires { Function{kernel.function}; }) {
    // The bytes that a variant's current alternative does not use are indeterminate.
    const auto offset =
        reinterpret_cast<const char*>(&kernel.function) - reinterpret_cast<const char*>(&kernel);
    std::memset(&bytes[start + offset], 0, sizeof(kernel.function));
    appendBytes(kernel.function.index(), bytes);
    std::visit([&](auto function) { appendBytes(function, bytes); }, kernel.function);
  }
}

}  // namespace

CudaGraphCache::CudaGraphCache() = default;
CudaGraphCache::~CudaGraphCache() = default;

bool CudaGraphCache::add(const Kernel& kernel) {
  const bool canCapture =
      std::visit([]<class K>(const K&) { return !kernel::HasHostLists<K>; }, kernel.work);
  if (!canCapture || kernels_.size() == kMaxKernels) return false;
  kernels_.push_back(kernel);
  appendBytes(kernel.work.index(), key_);
  std::visit([&](const auto& work) { appendArguments(work, key_); }, kernel.work);
  return true;
}

void CudaGraphCache::launchOn(Gpu& gpu) {
  // Clears the deferred kernels even if a launch throws, since destructors would launch them again.
  const auto clear = [](CudaGraphCache* cache) {
    cache->kernels_.clear();
    cache->key_.clear();
  };
  const std::unique_ptr<CudaGraphCache, decltype(clear)> guard(this);

  if (kernels_.empty()) return;
  if (kernels_.size() < kMinKernels) return gpu.launch(kernels_);

  if (const auto seen = std::ranges::find(entries_, key_, &Entry::key); seen != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, seen);
  } else {
    if (entries_.size() == kMaxEntries) entries_.pop_back();
    entries_.push_front({.key = key_});
  }
  Entry& entry = entries_.front();
  const int64_t version = gpu.workspaceVersion();
  const bool isOutdated = std::exchange(entry.workspaceVersion, version) != version;
  if (isOutdated) entry.graph = nullptr;
  if (job_ - std::exchange(entry.lastJob, job_) > kMaxJobsBetweenRuns || isOutdated)
    entry.streak = 0;

  // Another thread can break a capture, by a call that waits for the whole GPU. Nothing has run
  // then.
  try {
    if (!entry.graph && entry.streak >= kRunsBeforeCapture &&
        entry.streak < kRunsBeforeCapture + kMaxAttempts)
      entry.graph = gpu.capture(kernels_);
  } catch (const Error& error) {
    LOG(WARNING) << "A CUDA graph could not be captured: " << error.what();
  }
  if (entry.graph) {
    ++replays_;
    return entry.graph->replay();
  }
  gpu.launch(kernels_);
  ++entry.streak;
}

}  // namespace paddle
