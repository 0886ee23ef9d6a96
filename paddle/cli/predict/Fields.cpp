#include "paddle/cli/predict/Fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "paddle/data/tables/Targets.h"
#include "paddle/data/tables/Vocabulary.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {

OutputUnits unitsOf(const InputSchema* target, TensorType type) {
  if (!target) return {};
  OutputUnits units{.classes = {target->classes().begin(), target->classes().end()}};
  if (units.classes.empty())
    units.classes.assign(target->vocabulary().begin(), target->vocabulary().end());
  if (target->declared().standardize() && type.isDense() && type.width == target->means_size()) {
    units.means.assign(target->means().begin(), target->means().end());
    units.scales = targetScales(*target);
  }
  return units;
}

std::vector<Field::Cell> Field::cellsOf(const HostTensor& column, int64_t row) const {
  const std::vector<std::string>& classes = units.classes;
  const auto classCell = [&](int32_t id) {
    const bool hasName = id >= 0 && id < std::ssize(classes);
    return Cell{hasName ? classes[id] : std::to_string(id), !classes.empty()};
  };
  if (type.kind == TensorKind::kId) return {classCell(column.ids[row])};

  const std::span<const float> raw = rowOf(column, row);
  std::vector<float> values(raw.begin(), raw.end());
  for (size_t i = 0; i < units.means.size(); ++i)
    values[i] = static_cast<float>(values[i] * units.scales[i] + units.means[i]);
  std::vector<Cell> cells;
  if (content == kValues) {
    for (const float value : values) cells.push_back({fmt::to_string(value)});
    return cells;
  }
  for (const int32_t id : topKIndices(values, count))
    cells.push_back(content == kBestClasses ? classCell(id) : Cell{fmt::to_string(values[id])});
  return cells;
}

std::string Field::textOf(const HostTensor& column, int64_t sample) const {
  return units.words ? textOfIds(*units.words, idsOf(column, sample)) : "";
}

std::vector<Field> fieldsFor(int output, TensorType type, int64_t topK, const OutputUnits& units) {
  if (units.words) return {{"text", Field::kText, output, type, 1, units}};
  if (type.kind == TensorKind::kId) return {{"class", Field::kValues, output, type, 1, units}};
  if (topK == 0 || !type.isDense())
    return {{"value", Field::kValues, output, type, type.width, units}};
  const int64_t count = std::min(topK, type.width);
  return {{"class", Field::kBestClasses, output, type, count, units},
          {"score", Field::kBestScores, output, type, count, units}};
}

}  // namespace paddle
