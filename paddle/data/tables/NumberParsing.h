#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

namespace paddle {

/// A file's decimal mark. The other of the two is then the thousands separator. Under kUnknown a
/// point is the decimal mark, and a number cannot contain a comma.
enum class Decimal { kUnknown, kPoint, kComma };

inline bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// The general case of `parsePlainNumber`.
double parseDecimalNumber(std::string_view text, Decimal decimal);

/// The value of one to three digits, such as a pixel's, or else −1. It takes no branch on their
/// number.
inline int parseSmallInteger(std::string_view text) {
  const size_t length = text.size();
  if (length < 1 || length > 3) return -1;
  const unsigned first = text[0] - '0';
  const unsigned middle = text[length / 2] - '0';
  const unsigned last = text[length - 1] - '0';
  if (std::max({first, middle, last}) > 9) return -1;
  static constexpr unsigned kWeights[4][2] = {{}, {0, 0}, {10, 0}, {100, 10}};
  return static_cast<int>(kWeights[length][0] * first + kWeights[length][1] * middle + last);
}

/// The fast path: parses a plain number such as `-1.5e3`, and returns NaN for anything else.
/// Returning an `optional` would double its cost.
inline double parsePlainNumber(std::string_view text, Decimal decimal) {
  const int small = parseSmallInteger(text);
  return small >= 0 ? small : parseDecimalNumber(text, decimal);
}

/// The nearest float, or 0 for a denormal. A plain cast would depend on whether the calling thread
/// flushes denormals to zero.
inline float toFloat(double number) {
  const bool isDenormal = std::abs(number) < std::numeric_limits<float>::min();
  return static_cast<float>(isDenormal ? std::copysign(0., number) : number);
}

/// Also parses `+1`, `−1`, `1 234.5`, `true`, `false`, `T` and `F`. The result may be infinite, but
/// not NaN.
std::optional<double> parseCellNumber(std::string_view cell, Decimal decimal);

/// Whether it is a number in digits, under either decimal mark.
bool isWrittenNumber(std::string_view cell);

/// The decimal mark, if the cell is unambiguous: `1,5` and `1,234.5` are, and `1,234` is not.
Decimal detectDecimal(std::string_view cell);

/// Whether the cell is empty or a missing-value marker, such as `NA`, `null` or `?`.
bool isMissing(std::string_view cell);

/// Parses a finite float32, or returns nothing for a missing value. Fails on anything else.
std::optional<double> parseNumberOrMissing(std::string_view cell, Decimal decimal);

}  // namespace paddle
