#pragma once

#include "paddle/base/Range.h"

// Accurate long sums. A sequential float32 sum of n summands can be off by n · 2⁻²⁶ of the total:
// 1% for a million. Sums beyond these lengths are therefore compensated, or kept in double. Moving
// a limit changes the last bits of results, and so what saved models predict and how saved runs
// resume.

namespace paddle {

/// The limit for a sequential sum.
inline constexpr int64_t kLongSum = 1 << 12;
/// The limit for a sum along a row, which is divided among the lanes of a vector.
inline constexpr int64_t kLongRow = 1 << 16;
/// The limit for a sum down a column, which adds a block of rows at a time.
inline constexpr int64_t kLongColumn = 1 << 18;

/// Σ `term(i)`
template <class Term>
PADDLE_HOST_DEVICE auto sumOf(Range terms, const Term& term) {
  using Number = decltype(term(terms.begin));
  if (terms.size() > kLongSum) {
    double total = 0;
    for (int64_t i = terms.begin; i < terms.end; ++i) total += term(i);
    return static_cast<Number>(total);
  }
  Number total = 0;
  for (int64_t i = terms.begin; i < terms.end; ++i) total += term(i);
  return total;
}

/// Σ `term(i)` for i = first, first + stride, … below `end`. `first` must be below `stride`.
template <class Term>
PADDLE_HOST_DEVICE auto stridedSumOf(int64_t first, int64_t stride, int64_t end, const Term& term) {
  return sumOf({0, (end - first + stride - 1) / stride},
               [&](int64_t i) { return term(first + i * stride); });
}

/// The dot product, in several partial sums, which a compiler may keep in one vector.
PADDLE_HOST_DEVICE inline float dotProduct(const float* a, const float* b, int64_t count) {
  if (count > kLongRow) return sumOf({0, count}, [&](int64_t i) { return a[i] * b[i]; });
  constexpr int kParts = 8;
  float parts[kParts] = {};
  int64_t i = 0;
  for (; i + kParts <= count; i += kParts) {
    for (int part = 0; part < kParts; ++part) parts[part] += a[i + part] * b[i + part];
  }
  float total = 0;
  for (; i < count; ++i) total += a[i] * b[i];
  for (const float part : parts) total += part;
  return total;
}

}  // namespace paddle
