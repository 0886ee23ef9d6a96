#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paddle {

/// `text` without the blanks at its ends.
std::string_view trimmed(std::string_view text);

/// The pieces between the separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The number that all of `text` spells, or nothing if it is none or does not fit the type.
template <class Number>
std::optional<Number> parsed(std::string_view text) {
  Number number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  return problem == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// The candidate that `word` is most likely a misspelling of, or "" if none is close.
std::string nearestWord(std::string_view word, const std::vector<std::string>& candidates);

/// Pointers to the strings and a final null, as in `argv`.
std::vector<char*> nullTerminated(std::vector<std::string>& strings);

}  // namespace paddle
