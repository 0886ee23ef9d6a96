#include "paddle/data/tables/ValidationSplit.h"

#include <xxhash.h>

#include <bit>
#include <cmath>

#include "paddle/base/Error.h"
#include "paddle/base/Random.h"
#include "paddle/data/tables/DateParsing.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {

ValidationSplit::ValidationSplit(double fraction, const TableLayout& layout,
                                 const TableSchema& schema, Decimal decimal)
    : fraction_(fraction), hashesRowNumber_(schema.version1_rules()), decimal_(decimal) {
  if (!isEmpty() && schema.has_holdout()) {
    const Holdout& declared = schema.holdout().declared();
    hashesRowNumber_ = false;
    isByTime_ = declared.has_time();
    isByGroup_ = !isByTime_;
    firstTime_ = schema.holdout().first_time();
    if (isByTime_) columns_.push_back({layout.positionOf(declared.time()), 0});
    for (const TableColumn& group : declared.groups())
      columns_.push_back({layout.positionOf(group), columns_.size()});
    return;
  }
  if (isEmpty() || hashesRowNumber_) return;
  const auto& trained = schema.dialect().header();
  for (const std::string& name : schema.holdout_columns()) {
    std::vector<int32_t> positions = layout.findColumns(name);
    const int64_t old = layout.header().empty() ? std::ranges::find(trained, name) - trained.begin()
                                                : layout.width();
    if (old < layout.width()) positions.push_back(static_cast<int32_t>(old));
    if (positions.empty()) {
      fail(
          "{} has no column '{}'. Training's held-out rows were chosen by their content, so "
          "without it they cannot be found. Put it back, or give test files in place of the share",
          layout.path(), name);
    }
    const std::string key = normalizeColumnName(name);
    for (const int32_t position : positions)
      columns_.push_back({position, XXH3_64bits(key.data(), key.size())});
  }
  if (!columns_.empty()) return;
  for (int32_t position = 0; position < layout.width(); ++position)
    columns_.push_back({position, static_cast<uint64_t>(position)});
}

std::set<int32_t> ValidationSplit::positions() const {
  std::set<int32_t> read;
  for (const auto& [position, seed] : columns_) read.insert(position);
  return read;
}

bool ValidationSplit::mayHash(const std::string& name) {
  return !name.empty() && !name.starts_with("Unnamed: ") && isUtf8(name);
}

bool ValidationSplit::includes(std::span<const std::string_view> cells, int64_t number) const {
  if (isEmpty()) return false;
  constexpr RandomKey kKey = RandomKey(0)["held out"];
  uint64_t counter = hashesRowNumber_ ? number : 0;
  for (const auto& [position, seed] : columns_) counter += hashOf(cells[position], seed);
  return kKey[counter].uniform(0) < fraction_;
}

// Another program may write the same table with 2.50 for 2.5, or NA for an empty cell. Even the
// last digit of a double may change, so a number counts as its float32. Programs also differ
// in how they write a timestamp, so that counts as its time.
uint64_t ValidationSplit::hashOf(std::string_view cell, uint64_t seed) const {
  if (cell.empty()) return 0;
  double number = parsePlainNumber(cell, decimal_);
  constexpr size_t kLongestNumber = 32;
  if (std::isnan(number) && cell.size() <= kLongestNumber) {
    if (isMissing(cell)) return 0;
    number = parseCellNumber(cell, decimal_).value_or(number);
  }
  const bool isLikeIso = cell.size() >= 8 &&
                         ((cell[4] == '-' && cell[7] == '-') || (cell[2] == ':' && cell[5] == ':'));
  if (const auto date = isLikeIso ? parseDate(cell, UNKNOWN_ORDER) : std::nullopt)
    return RandomKey(seed)["time"][std::bit_cast<uint64_t>(date->unixTime() + 0.0)].bits();
  std::string buffer;
  if (std::isnan(number) && isByGroup_ && isUtf8(cell)) cell = normalizeText(cell, buffer);
  if (std::isnan(number)) return XXH3_64bits_withSeed(cell.data(), cell.size(), seed);
  // Whole numbers may be ids or times, which differ in their last digits.
  if (number != std::trunc(number)) number = toFloat(number);
  return RandomKey(seed)[std::bit_cast<uint64_t>(number + 0.0)].bits();
}

}  // namespace paddle
