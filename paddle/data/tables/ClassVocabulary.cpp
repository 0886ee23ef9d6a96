#include "paddle/data/tables/ClassVocabulary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <tuple>

#include "paddle/base/Error.h"
#include "paddle/data/tables/NumberParsing.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

/// Parses an integer that a double holds exactly.
std::optional<int64_t> parseInteger(std::string_view name) {
  if (std::ranges::none_of(name, isDigit)) return std::nullopt;
  auto number = parseCellNumber(name, Decimal::kUnknown);
  if (!number) number = parseCellNumber(name, Decimal::kComma);
  if (!number || *number != std::trunc(*number) || std::abs(*number) > 1e15) return std::nullopt;
  return static_cast<int64_t>(*number);
}

std::string classKey(std::string_view name) {
  const auto number = parseInteger(name);
  return number ? std::to_string(*number) : normalizeText(name);
}

}  // namespace

bool isMissingLabel(std::string_view cell) {
  static constexpr auto kMissingMarkers = std::to_array<std::string_view>(
      {"", "?", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null", "\\N"});
  if (cell.size() > 4 || (!cell.empty() && isDigit(cell[0]))) return false;
  return std::ranges::count(kMissingMarkers, cell) > 0;
}

ClassVocabulary::ClassVocabulary(std::vector<std::string> names) : names_(std::move(names)) {
  for (int32_t id = 0; id < std::ssize(names_); ++id) {
    bySpelling_.emplace(names_[id], id);
    byKey_.emplace(classKey(names_[id]), id);
  }
}

std::optional<int32_t> ClassVocabulary::find(std::string_view name) const {
  if (const auto found = bySpelling_.find(name); found != bySpelling_.end()) return found->second;
  const auto found = byKey_.find(classKey(name));
  if (found == byKey_.end()) return std::nullopt;
  // NA is not another spelling of Na.
  if (isMissingLabel(name) && !isMissingLabel(names_[found->second])) return std::nullopt;
  return found->second;
}

void ClassVocabularyBuilder::add(std::string_view name) {
  if (const auto found = spellings_.find(name); found != spellings_.end()) {
    ++found->second;
    return;
  }
  if (byKey_.emplace(classKey(name), merged_.size()).second) {
    if (isFull() && !hasSize_) fail("there are more than {} classes", capacity_);
    if (isFull()) {
      fail("the data layer's size is {}, but '{:.40}' is one more class after {}", capacity_, name,
           formatClasses(merged_));
    }
    merged_.emplace_back(name);
  }
  constexpr int64_t kSpareSpellings = 1000;
  if (std::ssize(spellings_) < capacity_ + kSpareSpellings) spellings_.emplace(name, 1);
}

bool ClassVocabularyBuilder::looksLikeHeader(std::string_view name) const {
  if (byKey_.contains(classKey(name))) return false;
  if (std::ssize(merged_) == capacity_) return true;
  constexpr int64_t kEnoughRows = 4;
  int64_t rows = 0;
  for (const auto& [spelling, count] : spellings_) {
    if (count == 1) return false;
    rows += count;
  }
  return rows >= kEnoughRows;
}

std::vector<std::string> ClassVocabularyBuilder::allSpellings() const {
  std::vector<std::string> names;
  names.reserve(spellings_.size());
  for (const auto& [spelling, count] : spellings_) names.push_back(spelling);
  return names;
}

std::vector<std::string> ClassVocabularyBuilder::commonestSpellings() const {
  std::vector<std::string> names = merged_;
  std::vector<int64_t> counts(names.size());
  for (const auto& [spelling, count] : spellings_) {
    const size_t i = byKey_.at(classKey(spelling));
    if (std::tie(count, spelling) > std::tie(counts[i], names[i]))
      std::tie(counts[i], names[i]) = std::tie(count, spelling);
  }
  return names;
}

std::vector<std::string> ClassVocabularyBuilder::names() const {
  std::vector<std::string> names = mergesSpellings() ? commonestSpellings() : allSpellings();
  std::vector<std::tuple<bool, int64_t, std::string, size_t, std::string>> sorted;
  bool areIds = hasSize_ && names.size() == merged_.size();
  for (const std::string& name : names) {
    const auto number = parseInteger(name);
    areIds = areIds && number && *number >= 0 && *number < capacity_;
    sorted.emplace_back(!number, number.value_or(0), classKey(name), name.size(), name);
  }
  std::ranges::sort(sorted);

  names.clear();
  for (int32_t id = 0; areIds && id < capacity_; ++id) names.push_back(std::to_string(id));
  for (const auto& [isText, number, key, length, name] : sorted)
    (areIds ? names[number] : names.emplace_back()) = name;
  return names;
}

std::string formatClasses(const std::vector<std::string>& names) {
  constexpr size_t kMostListed = 12;
  return fmt::format("{}{}", std::span(names).first(std::min(kMostListed, names.size())),
                     names.size() > kMostListed ? " and more" : "");
}

}  // namespace paddle
