#include "paddle/backend/gpu/CudaGraphCache.h"

#include <algorithm>
#include <cstring>

#include "paddle/kernels/Kernel.h"

namespace paddle {
namespace {

constexpr size_t kShortestToRecord = 3;
constexpr size_t kLongestSeries = 4096;
constexpr size_t kMostKnown = 32;

template <class T>
void appendBytes(T value, std::string& bytes) {
  if constexpr (!std::is_empty_v<T>) {
#if __has_builtin(__builtin_clear_padding)  // Without it, equal series may merely seem to differ.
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
    // The bytes that a variant's present alternative does not use hold anything.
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
  const bool canWait =
      std::visit([]<class K>(const K&) { return !kernel::HasHostLists<K>; }, kernel.work);
  if (!canWait || kernels_.size() == kLongestSeries) return false;
  kernels_.push_back(kernel);
  appendBytes(kernel.work.index(), fingerprint_);
  std::visit([&](const auto& work) { appendArguments(work, fingerprint_); }, kernel.work);
  return true;
}

void CudaGraphCache::launchOn(Gpu& gpu) {
  // Also if a launch throws: the destructors that then run must find nothing left to do.
  const auto forget = [](CudaGraphCache* cache) {
    cache->kernels_.clear();
    cache->fingerprint_.clear();
  };
  const std::unique_ptr<CudaGraphCache, decltype(forget)> atTheEnd(this);

  if (const auto seen = std::ranges::find(known_, fingerprint_, &Known::fingerprint);
      seen != known_.end()) {
    known_.splice(known_.begin(), known_, seen);
    if (!seen->recording) seen->recording = gpu.record(kernels_);
    ++replays_;
    return seen->recording->replay();
  }
  for (const Kernel& kernel : kernels_) gpu.launch(kernel);

  // Only now, since a first run may allocate, and a recording must not.
  if (kernels_.size() < kShortestToRecord) return;
  if (known_.size() == kMostKnown) known_.pop_back();
  known_.push_front({.fingerprint = fingerprint_});
}

}  // namespace paddle
