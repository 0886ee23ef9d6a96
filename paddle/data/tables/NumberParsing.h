#pragma once

#include <optional>
#include <string_view>

namespace paddle {

/// A file's decimal mark. The other of the two then groups thousands. While it is unknown, a point
/// is taken for one and a comma is no part of a number.
enum class Decimal { kUnknown, kPoint, kComma };

inline bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// Reads `-1.5e3`, and gives NaN for anything less tidy. An `optional` would cost as much again.
double plainNumber(std::string_view text, Decimal decimal);

/// Also reads `+1`, `−1`, `1 234.5`, `true`, `false`, `T` and `F`. It may be infinite, but not NaN.
std::optional<double> parseCellNumber(std::string_view cell, Decimal decimal);

/// Whether it is a number in digits, under either decimal mark.
bool isWrittenNumber(std::string_view cell);

/// The mark that this cell proves, as `1,5` and `1,234.5` do and `1,234` does not.
Decimal decimalShownBy(std::string_view cell);

/// Whether the cell is empty, or says that it has no value: `NA`, `null`, `?` and the like.
bool isMissing(std::string_view cell);

/// Nothing if the cell is missing. Refuses one that is neither that nor a finite float32.
std::optional<double> numberOrMissing(std::string_view cell, Decimal decimal);

}  // namespace paddle
