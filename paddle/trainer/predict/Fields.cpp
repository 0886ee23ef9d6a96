#include "paddle/trainer/predict/Fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "paddle/math/ColumnViews.h"

namespace paddle {

std::vector<Field::Cell> Field::cellsOf(const Column& column, int64_t row) const {
  const auto classCell = [&](int32_t id) {
    const bool hasName = id >= 0 && id < std::ssize(classes);
    return Cell{hasName ? classes[id] : std::to_string(id), !classes.empty()};
  };
  if (type.kind == Kind::kId) return {classCell(column.ids[row])};

  const std::span<const float> values = rowOf(column, row);
  std::vector<Cell> cells;
  if (content == kValues) {
    for (const float value : values) cells.push_back({fmt::to_string(value)});
    return cells;
  }
  for (const int32_t id : ranking(values, count))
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
