// A SIMD vector with the operators of a float, and loops over arrays of them. Highway compiles the
// file that includes this once for each instruction set, hence the unusual guard.
#if defined(PADDLE_VEC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_VEC_INL_H
#undef PADDLE_VEC_INL_H
#else
#define PADDLE_VEC_INL_H
#endif

#include <hwy/highway.h>
// After highway.h:
#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <limits>

#include "paddle/backend/cpu/Kernels.h"
#include "paddle/kernels/Function.h"
#include "paddle/kernels/LongSums.h"

#define PADDLE_FORMULA HWY_INLINE

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
inline constexpr int64_t kLanes = hn::MaxLanes(Floats());
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct Vec {
  HWY_INLINE Vec(float x) : raw(hn::Set(Floats(), x)) {}
  HWY_INLINE Vec(hn::Vec<Floats> lanes) : raw(lanes) {}
  hn::Vec<Floats> raw;
};

struct Mask {
  hn::Mask<Floats> raw;
};

HWY_INLINE Vec operator+(Vec a, Vec b) { return hn::Add(a.raw, b.raw); }
HWY_INLINE Vec operator-(Vec a, Vec b) { return hn::Sub(a.raw, b.raw); }
HWY_INLINE Vec operator*(Vec a, Vec b) { return hn::Mul(a.raw, b.raw); }
HWY_INLINE Vec operator/(Vec a, Vec b) { return hn::Div(a.raw, b.raw); }
HWY_INLINE Vec operator-(Vec a) { return hn::Neg(a.raw); }
HWY_INLINE Mask operator<(Vec a, Vec b) { return {hn::Lt(a.raw, b.raw)}; }
HWY_INLINE Mask operator>(Vec a, Vec b) { return {hn::Gt(a.raw, b.raw)}; }
HWY_INLINE Mask operator==(Vec a, Vec b) { return {hn::Eq(a.raw, b.raw)}; }
HWY_INLINE Mask operator&&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
HWY_INLINE Mask operator||(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }

HWY_INLINE Vec select(Mask mask, Vec yes, Vec no) {
  return hn::IfThenElse(mask.raw, yes.raw, no.raw);
}
/// a · b + c, rounded once. The compiler is told never to fuse the two by itself.
HWY_INLINE Vec mulAdd(Vec a, Vec b, Vec c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
HWY_INLINE Vec abs(Vec x) { return hn::Abs(x.raw); }
HWY_INLINE Vec sqrt(Vec x) { return hn::Sqrt(x.raw); }
HWY_INLINE float sumOfLanes(Vec x) { return hn::GetLane(hn::SumOfLanes(Floats(), x.raw)); }
HWY_INLINE float maxOfLanes(Vec x) { return hn::GetLane(hn::MaxOfLanes(Floats(), x.raw)); }

/// Highway's portable code casts its argument to an integer, which is undefined for a NaN.
HWY_INLINE hn::Vec<Floats> withoutNan(Vec x) {
  constexpr bool kIsPortable = HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SCALAR;
  return kIsPortable ? hn::IfThenZeroElse(hn::IsNaN(x.raw), x.raw) : x.raw;
}

// Outside their domains Highway's functions return finite nonsense, which would hide a diverged
// run. These return what <cmath> does. `x + kInfinity` keeps a NaN.

inline constexpr float kLargestExponent = 88.7228F;

HWY_INLINE Vec exp(Vec x) {
  return select(x < kLargestExponent, hn::Exp(Floats(), withoutNan(x)), x + kInfinity);
}
HWY_INLINE Vec expm1(Vec x) {
  return select(x < kLargestExponent, hn::Expm1(Floats(), withoutNan(x)), x + kInfinity);
}
HWY_INLINE Vec tanh(Vec x) {
  return select(Mask{hn::IsNaN(x.raw)}, x, hn::Tanh(Floats(), withoutNan(x)));
}

/// `logarithm` if x is positive and finite. Else −∞ for 0, +∞ for +∞, and NaN.
HWY_INLINE Vec guardLogarithm(Vec x, Vec logarithm) {
  const Vec beyond = select(x < 0, std::numeric_limits<float>::quiet_NaN(), x);
  return select(x > 0 && x < kInfinity, logarithm, select(x == 0, -kInfinity, beyond));
}
HWY_INLINE Vec log(Vec x) { return guardLogarithm(x, hn::Log(Floats(), x.raw)); }
HWY_INLINE Vec log1p(Vec x) { return guardLogarithm(x + 1, hn::Log1p(Floats(), x.raw)); }

/// Addresses a whole vector of elements, from `index` on.
struct AllLanes {
  int64_t index;

  HWY_INLINE Vec load(const float* array) const { return hn::LoadU(Floats(), array + index); }
  HWY_INLINE void store(float* array, Vec x) const { hn::StoreU(x.raw, Floats(), array + index); }
  HWY_INLINE static Vec pad(Vec x, float /*padding*/) { return x; }
};

/// Addresses the tail of `count` elements. The other lanes load as 0 and are not stored.
struct SomeLanes {
  int64_t index;
  int64_t count;

#if HWY_TARGET == HWY_AVX2
  // On AMD's processors a masked store takes dozens of micro-ops, and a masked load waits for the
  // cache line of its unused lanes. The rows of a logistic regression have one or two elements.
  HWY_INLINE Vec load(const float* array) const {
    const float* first = array + index;
    if (count > 2) return hn::MaskedLoad(hn::FirstN(Floats(), count), Floats(), first);
    return hn::Vec<Floats>{_mm256_zextps128_ps256(
        count == 1 ? _mm_load_ss(first) : _mm_castsi128_ps(_mm_loadu_si64(first)))};
  }
  HWY_INLINE void store(float* array, Vec x) const {
    float* next = array + index;
    __m128 rest = _mm256_castps256_ps128(x.raw.raw);
    if (count & 4) {
      _mm_storeu_ps(next, rest);
      rest = _mm256_extractf128_ps(x.raw.raw, 1);
      next += 4;
    }
    if (count & 2) {
      _mm_storeu_si64(next, _mm_castps_si128(rest));
      rest = _mm_movehl_ps(rest, rest);
      next += 2;
    }
    if (count & 1) _mm_store_ss(next, rest);
  }
#elif HWY_TARGET < HWY_AVX2
  HWY_INLINE Vec load(const float* array) const {
    return hn::MaskedLoad(hn::FirstN(Floats(), count), Floats(), array + index);
  }
  HWY_INLINE void store(float* array, Vec x) const {
    hn::BlendedStore(x.raw, hn::FirstN(Floats(), count), Floats(), array + index);
  }
#else  // Elsewhere those two touch the whole vector's memory.
  HWY_INLINE Vec load(const float* array) const {
    float lanes[kLanes] = {};
    std::copy_n(array + index, count, lanes);
    return hn::LoadU(Floats(), lanes);
  }
  HWY_INLINE void store(float* array, Vec x) const {
    float lanes[kLanes];
    hn::StoreU(x.raw, Floats(), lanes);
    std::copy_n(lanes, count, array + index);
  }
#endif

  /// x, with a neutral value in the other lanes, for a reduction.
  HWY_INLINE Vec pad(Vec x, float padding) const {
    return select(Mask{hn::FirstN(Floats(), count)}, x, padding);
  }
};

/// Calls `body(at)` for the elements, a vector at a time.
template <class Body>
HWY_INLINE HWY_FLATTEN void forEachVec(Range elements, const Body& body) {
  int64_t index = elements.begin;
  for (; index + kLanes <= elements.end; index += kLanes) body(AllLanes{index});
  if (kLanes > 1 && index < elements.end) body(SomeLanes{index, elements.end - index});
}

template <class Body>
HWY_INLINE HWY_FLATTEN void forEachVec(int64_t count, const Body& body) {
  forEachVec(Range{0, count}, body);
}

/// Calls `body(at, count)` for runs of `count` vectors, of which `at` addresses the first. Several
/// vectors at once hide the latency of a sum, and share the loop over its terms.
template <class Body>
HWY_INLINE HWY_FLATTEN void forEachVecRun(int64_t elements, const Body& body) {
  constexpr int kRun = 4;
  int64_t index = 0;
  for (; index + kRun * kLanes <= elements; index += kRun * kLanes)
    body(AllLanes{index}, std::integral_constant<int, kRun>());
  forEachVec({index, elements}, [&](auto at) { body(at, std::integral_constant<int, 1>()); });
}

/// Kahan summation: the rounding error of one addition goes into the next.
struct CompensatedSum {
  HWY_INLINE CompensatedSum(Vec start = 0, Vec error = 0) : total(start), compensation(error) {}

  HWY_INLINE void add(Vec term) {
    const Vec corrected = term + compensation;
    const Vec next = total + corrected;
    compensation = select(abs(next) < kInfinity, corrected - (next - total), 0);
    total = next;
  }

  Vec total;
  Vec compensation;
};

/// `plainSum(terms)`, or if there are more than `limit`, the Kahan sum of `plainSum` of each block.
template <class PlainSum>
HWY_INLINE HWY_FLATTEN Vec sumPrecisely(Range terms, int64_t limit, const PlainSum& plainSum) {
  if (HWY_LIKELY(terms.size() <= limit)) return plainSum(terms);
  constexpr int64_t kBlock = 128;
  CompensatedSum sum;
  for (int64_t first = terms.begin; first < terms.end; first += kBlock)
    sum.add(plainSum(Range{first, std::min(first + kBlock, terms.end)}));
  return sum.total;
}

/// Σ `term(at)`
template <class Term>
HWY_INLINE float sumOver(int64_t count, const Term& term) {
  return sumOfLanes(sumPrecisely({0, count}, kLongRow, [&](Range elements) {
    Vec sum = 0;
    forEachVec(elements, [&](auto at) { sum = sum + at.pad(term(at), 0); });
    return sum;
  }));
}

/// Stores `result(at)` in `count` elements of `out`, or adds it to them.
template <class Result>
HWY_INLINE void write(float* out, int64_t count, bool accumulates, const Result& result) {
  forEachVec(count, [&](auto at) {
    const Vec x = result(at);
    at.store(out, accumulates ? at.load(out) + x : x);
  });
}

template <class Result>
HWY_INLINE void writeRow(const OutputView& out, int64_t row, const Result& result) {
  write(out.row(row), out.cols, out.accumulates, result);
}

template <class At>
HWY_INLINE void writeAt(const OutputView& out, int64_t row, At at, Vec x) {
  at.store(out.row(row), out.accumulates ? at.load(out.row(row)) + x : x);
}

/// Prefetches the first cache lines of a row. The hardware prefetcher takes over from there.
HWY_INLINE void prefetchRow(const float* row, int64_t width) {
  constexpr int64_t kFloatsPerLine = 16;
  const int64_t count = std::min(width, 8 * kFloatsPerLine);
  for (int64_t i = 0; i < count; i += kFloatsPerLine) __builtin_prefetch(row + i);
}

#include "paddle/kernels/formulas/Functions-inl.h"

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
