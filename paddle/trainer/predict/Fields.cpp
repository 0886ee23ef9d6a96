#include "paddle/trainer/predict/Fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace paddle {
namespace {

/// Of equal scores, the first comes first.
std::vector<int32_t> bestIds(std::span<const float> scores, int64_t count) {
  std::vector<int32_t> ids(scores.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::partial_sort(ids, ids.begin() + count, {},
                            [&](int32_t id) { return std::pair(-scores[id], id); });
  ids.resize(count);
  return ids;
}

}  // namespace

std::vector<Field::Cell> Field::cellsOf(const Column& column, int64_t row) const {
  const auto classCell = [&](int32_t id) {
    const bool hasName = id >= 0 && id < std::ssize(classes);
    return Cell{hasName ? classes[id] : std::to_string(id), !classes.empty()};
  };
  if (type.kind == Kind::kId) return {classCell(column.ids[row])};

  const auto values = std::span(column.values).subspan(row * type.width, type.width);
  std::vector<Cell> cells;
  if (content == kValues) {
    for (const float value : values) cells.push_back({fmt::to_string(value)});
    return cells;
  }
  for (const int32_t id : bestIds(values, count))
    cells.push_back(content == kBestClasses ? classCell(id) : Cell{fmt::to_string(values[id])});
  return cells;
}

std::vector<Field> fieldsFor(int output, Type type, int64_t topK,
                             const std::vector<std::string>& classes) {
  if (type.kind == Kind::kId) return {{"class", Field::kValues, output, type, 1, classes}};
  if (topK == 0 || !type.isDense())
    return {{"value", Field::kValues, output, type, type.width, classes}};
  const int64_t count = std::min(topK, type.width);
  return {{"class", Field::kBestClasses, output, type, count, classes},
          {"score", Field::kBestScores, output, type, count}};
}

}  // namespace paddle
