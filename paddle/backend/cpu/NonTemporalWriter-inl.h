// Non-temporal (streaming) stores, for data that other threads have cached and will read again.
//
// On AMD's processors an ordinary store to a line that another core has cached waits for that copy
// to be dropped: 13 ns a line on one die and 70 ns across dies, prefetched or not. A streaming
// store takes 5 ns either way, and the readers hardly notice.
#if defined(PADDLE_NON_TEMPORAL_WRITER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_NON_TEMPORAL_WRITER_INL_H
#undef PADDLE_NON_TEMPORAL_WRITER_INL_H
#else
#define PADDLE_NON_TEMPORAL_WRITER_INL_H
#endif

#include <hwy/cache_control.h>

#include "paddle/backend/cpu/Vec-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// Uses non-temporal stores where they help. Its destructor is the store fence.
class NonTemporalWriter {
 public:
  explicit NonTemporalWriter(bool enabled) : streams_(enabled && gainsByStreaming()) {}
  ~NonTemporalWriter() {
    if (streams_) hwy::FlushStream();
  }
  NonTemporalWriter(const NonTemporalWriter&) = delete;
  NonTemporalWriter& operator=(const NonTemporalWriter&) = delete;

  HWY_INLINE void copy(const float* from, float* to, int64_t count) const {
    if (!streams(to, count)) return write(to, count, false, [&](auto at) { return at.load(from); });
    for (int64_t i = 0; i < count; i += kLanes)
      hn::Stream(hn::LoadU(Floats(), from + i), Floats(), to + i);
  }

  /// Calls `change(range, numbers)` for each chunk of an array, to change that chunk in place.
  template <class Change>
  HWY_INLINE void rewrite(float* numbers, int64_t count, const Change& change) const {
    constexpr int64_t kPart = 256;
    HWY_ALIGN float part[kPart];
    for (int64_t first = 0; first < count; first += kPart) {
      const int64_t size = std::min(kPart, count - first);
      float* own = streams(numbers + first, size) ? part : numbers + first;
      if (own == part) write(part, size, false, [&](auto at) { return at.load(numbers + first); });
      change(Range{first, first + size}, own);
      if (own == part) copy(part, numbers + first, size);
    }
  }

 private:
  static bool gainsByStreaming() {
#if defined(__x86_64__)
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
  }

  /// Only whole cache lines can be streamed quickly.
  HWY_INLINE bool streams(const float* to, int64_t count) const {
    return streams_ && (reinterpret_cast<uintptr_t>(to) | count * sizeof(float)) % 64 == 0;
  }

  bool streams_;
};

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
