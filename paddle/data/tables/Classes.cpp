#include "paddle/data/tables/Classes.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "paddle/data/tables/Folding.h"
#include "paddle/data/tables/Numbers.h"
#include "paddle/utils/Error.h"

namespace paddle {
namespace {

/// Only those that a double holds exactly.
std::optional<int64_t> wholeNumberIn(std::string_view name) {
  if (name.find_first_of("0123456789") == std::string_view::npos) return std::nullopt;
  auto number = numberInCell(name, Decimal::kUnknown);
  if (!number) number = numberInCell(name, Decimal::kComma);
  if (!number || *number != std::trunc(*number) || std::abs(*number) > 1e15) return std::nullopt;
  return static_cast<int64_t>(*number);
}

std::string classKey(std::string_view name) {
  const auto number = wholeNumberIn(name);
  std::string key = number ? std::to_string(*number) : folded(name);
  if (key.empty()) fail("expected a class, but the cell is empty");
  return key;
}

}  // namespace

Classes::Classes(const std::vector<std::string>& names) {
  for (const std::string& name : names) add(name);
}

void Classes::add(std::string_view name) {
  const auto id = static_cast<int32_t>(names_.size());
  byKey_.emplace(classKey(name), id);
  bySpelling_.emplace(name, id);
  names_.emplace_back(name);
}

int32_t Classes::idOf(std::string_view name) const {
  if (const auto found = bySpelling_.find(name); found != bySpelling_.end()) return found->second;
  if (const auto found = byKey_.find(classKey(name)); found != byKey_.end()) return found->second;
  fail(
      "'{:.40}' is none of the classes {}, which come from names=, or else from the data that the "
      "model was first trained on",
      name, listed());
}

void Classes::learn(std::string_view name, int32_t most) {
  if (bySpelling_.contains(name)) return;
  const auto found = byKey_.find(classKey(name));
  if (found == byKey_.end()) {
    if (std::ssize(names_) >= most) {
      fail("the data layer's size is {}, but '{:.40}' is one more class after {}", most, name,
           listed());
    }
    return add(name);
  }
  constexpr size_t kMostSpellings = 100;  // Beyond the names themselves.
  if (bySpelling_.size() >= names_.size() + kMostSpellings) return;
  bySpelling_.emplace(name, found->second);
  LOG_IF(WARNING, !wholeNumberIn(name)) << "'" << name << "' and '" << names_[found->second]
                                        << "' are read as one class; names= can keep them apart";
}

std::vector<std::string> Classes::inOrder(int32_t size) const {
  std::vector<std::tuple<bool, int64_t, std::string, std::string>> sorted;
  bool areIds = true;
  for (const auto& [key, id] : byKey_) {
    const auto number = wholeNumberIn(key);
    areIds = areIds && number && *number >= 0 && *number < size;
    sorted.emplace_back(!number, number.value_or(0), key, names_[id]);
  }
  std::ranges::sort(sorted);

  std::vector<std::string> names(areIds ? size : sorted.size());
  for (size_t id = 0; id < names.size(); ++id)
    names[id] = areIds ? std::to_string(id) : std::get<3>(sorted[id]);
  return names;
}

std::string Classes::listed() const {
  constexpr size_t kMostListed = 12;
  return fmt::format("{}{}", std::span(names_).first(std::min(kMostListed, names_.size())),
                     names_.size() > kMostListed ? " and more" : "");
}

}  // namespace paddle
