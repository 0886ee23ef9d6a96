#include "paddle/data/tables/ColumnSelection.h"

#include <algorithm>

namespace paddle {

ColumnSelection::ColumnSelection(std::span<const InputSchema> inputs, const TableSchema& schema)
    : inputs_(inputs), schema_(&schema) {
  std::set<int32_t> unneeded;
  for (const InputSchema& other : schema.inputs())
    unneeded.insert(other.positions().begin(), other.positions().end());
  for (const InputSchema& input : inputs) {
    for (const int32_t position : input.positions()) unneeded.erase(position);
    names_.insert(names_.end(), input.column_names().begin(), input.column_names().end());
    if (!input.positions().empty()) continue;
    for (const TableColumn& column : input.declared().columns()) names_.push_back(column.name());
  }
  std::erase(names_, std::string());
  unneeded_.assign(unneeded.begin(), unneeded.end());
}

bool ColumnSelection::includes(TableInput::Kind kind) const {
  return std::ranges::any_of(
      inputs_, [&](const InputSchema& input) { return input.declared().kind() == kind; });
}

int32_t ColumnSelection::reduced(int32_t position) const {
  return position -
         static_cast<int32_t>(std::ranges::lower_bound(unneeded_, position) - unneeded_.begin());
}

}  // namespace paddle
