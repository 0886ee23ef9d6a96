#include "paddle/data/tables/NumberParsing.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "paddle/base/Error.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

char markOf(Decimal decimal) { return decimal == Decimal::kComma ? ',' : '.'; }

/// Replaces the typographic minus sign, apostrophe and spaces with ASCII.
std::string toAscii(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 5> kPlainer{
      {{"\u2212", '-'}, {"\u2019", '\''}, {"\u00A0", ' '}, {"\u2009", ' '}, {"\u202F", ' '}}};
  std::string plain;
  while (!text.empty()) {
    const auto* found = std::ranges::find_if(
        kPlainer, [&](const auto& pair) { return text.starts_with(pair.first); });
    plain += found == kPlainer.end() ? text.front() : found->second;
    text.remove_prefix(found == kPlainer.end() ? 1 : found->first.size());
  }
  return plain;
}

/// Removes thousands separators, if they are correctly placed.
std::string stripThousands(std::string_view text, Decimal decimal) {
  const auto digitsAt = [&](size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
  };
  size_t end = digitsAt(0);
  if (end == 0 || end > 3 || end == text.size() || text.front() == '0') return std::string(text);
  const char mark = text[end];
  const bool groups = mark == ' ' || mark == '\'' || (mark == ',' && decimal == Decimal::kPoint) ||
                      (mark == '.' && decimal == Decimal::kComma);
  std::string digits(text.substr(0, end));
  for (; groups && end < text.size() && text[end] == mark && digitsAt(end + 1) == 3; end += 4)
    digits += text.substr(end + 1, 3);
  return digits.append(text.substr(end));
}

bool isOneOf(std::string_view cell, std::initializer_list<std::string_view> words) {
  constexpr size_t kLongestSpelling = 32;
  return cell.size() <= kLongestSpelling && isUtf8(cell) &&
         std::ranges::count(words, std::string_view(normalizeText(cell))) > 0;
}

std::optional<double> parseFormattedNumber(std::string_view cell, Decimal decimal) {
  const std::string ascii = toAscii(cell);
  std::string_view text = trimBlanks(ascii);
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('-')) return std::nullopt;
  const double size = parsePlainNumber(stripThousands(text, decimal), decimal);
  if (!std::isnan(size)) return sign * size;
  if (isOneOf(cell, {"true", "t"})) return 1;
  if (isOneOf(cell, {"false", "f"})) return 0;
  return std::nullopt;
}

[[noreturn]] void failNoNumber(std::string_view cell, Decimal decimal) {
  if (!parseCellNumber(cell, Decimal::kPoint) && !parseCellNumber(cell, Decimal::kComma)) {
    for (const std::string_view sign : {"%", "$", "€", "£", "¥"}) {
      if (cell.find(sign) != std::string_view::npos && std::ranges::any_of(cell, isDigit))
        fail("expected a number, but got '{:.40}'; remove the {} sign", cell, sign);
    }
    fail("expected a number, but got '{:.40}'", cell);
  }
  if (decimal == Decimal::kUnknown) {
    fail(
        "the file's first rows do not show what the comma in '{:.40}' means; give decimal=\",\" or "
        "decimal=\".\"",
        cell);
  }
  fail(
      "'{:.40}' is no number with '{}' for the decimal mark, which the file's first rows or "
      "decimal= have set",
      cell, markOf(decimal));
}

}  // namespace

double parseDecimalNumber(std::string_view text, Decimal decimal) {
  double number = 0;
  const fast_float::parse_options options(fast_float::general, markOf(decimal));
  const auto [end, problem] =
      fast_float::from_chars_advanced(text.begin(), text.end(), number, options);
  return problem == std::errc() && end == text.end() ? number : std::nan("");
}

std::optional<double> parseCellNumber(std::string_view cell, Decimal decimal) {
  const double number = parsePlainNumber(cell, decimal);
  if (std::isnan(number)) return parseFormattedNumber(cell, decimal);
  return number;
}

Decimal detectDecimal(std::string_view cell) {
  const bool fitsPoint = parseCellNumber(cell, Decimal::kPoint).has_value();
  const bool fitsComma = parseCellNumber(cell, Decimal::kComma).has_value();
  if (fitsPoint == fitsComma) return Decimal::kUnknown;
  return fitsPoint ? Decimal::kPoint : Decimal::kComma;
}

bool isMissing(std::string_view cell) {
  if (!cell.empty() && isDigit(cell.back())) return false;
  return isOneOf(cell, {"", "na", "n/a", "#n/a", "#n/a n/a", "#na", "<na>", "nan", "-nan", "1.#ind",
                        "-1.#ind", "1.#qnan", "-1.#qnan", "null", "none", "\\n", "?", "-", "."});
}

bool isWrittenNumber(std::string_view cell) {
  return std::ranges::any_of(cell, isDigit) &&
         (parseCellNumber(cell, Decimal::kPoint) || parseCellNumber(cell, Decimal::kComma));
}

std::optional<double> parseNumberOrMissing(std::string_view cell, Decimal decimal) {
  const auto number = parseCellNumber(cell, decimal);
  if (!number && !isMissing(cell)) failNoNumber(cell, decimal);
  if (number && !std::isfinite(static_cast<float>(*number)))
    fail("'{:.40}' is not finite in float32", cell);
  return number;
}

}  // namespace paddle
