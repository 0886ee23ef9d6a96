#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>

// Text forms of tensors, for the print layer and the printer evaluators.

namespace paddle {

/// A line for each row, with a space after every value.
inline std::string matrixText(std::span<const float> values, int64_t width) {
  std::string text;
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    fmt::format_to(std::back_inserter(text), "{:g} {}", values[i], (i + 1) % width ? "" : "\n");
  }
  return text;
}

/// Such as "[0 2 5 ]".
inline std::string listText(std::span<const int32_t> numbers) {
  std::string text = "[";
  for (const int32_t number : numbers) fmt::format_to(std::back_inserter(text), "{} ", number);
  return text + "]";
}

}  // namespace paddle
