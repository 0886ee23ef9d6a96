#pragma once

#include "paddle/base/Range.h"

// A float32 that takes in n terms one by one can be off by n · 2⁻²⁶ of their sum: 1% for a million.
// Sums beyond these lengths are therefore compensated, or kept in double. Moving a limit changes
// the last bits of results, and so what saved models predict and how saved runs go on.

namespace paddle {

/// Terms that are added one by one.
inline constexpr int64_t kLongSum = 1 << 12;
/// The numbers of a row, which the lanes of a vector share.
inline constexpr int64_t kLongRow = 1 << 16;
/// The rows of a batch, which are added in bands.
inline constexpr int64_t kLongColumn = 1 << 18;

/// Σ `term(i)`
template <class Term>
PADDLE_PORTABLE auto sumOf(Range terms, const Term& term) {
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
PADDLE_PORTABLE auto stridedSumOf(int64_t first, int64_t stride, int64_t end, const Term& term) {
  return sumOf({0, (end - first + stride - 1) / stride},
               [&](int64_t i) { return term(first + i * stride); });
}

}  // namespace paddle
