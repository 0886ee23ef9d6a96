#include "paddle/data/tables/TableRow.h"

#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {

bool TableRow::lacksTarget() const {
  for (const Table::Input& input : table_->inputs) {
    if (!input.isRequired) continue;
    const auto isMissingCell = [&](int32_t position) {
      const std::string_view cell = cells_[position];
      if (input.kind != TableInput::CLASS) return isMissing(cell);
      return isMissingLabel(cell) &&
             std::ranges::count(input.namesLikeMissing, normalizeText(cell)) == 0;
    };
    if (std::ranges::any_of(input.positions, isMissingCell)) return true;
  }
  return false;
}

std::string TableRow::location() const {
  return fmt::format("{}, line {}", table_->layout.path(), line_);
}

void TableRow::failInCell(size_t input, int32_t position, std::string_view problem) const {
  const std::vector<std::string>& header = table_->layout.header();
  const bool mayBeHeader = number_ == 1 && header.empty();
  fail("{} (sample {}), column {}, slot '{}': {}{}", location(), number_,
       header.empty() ? std::to_string(position) : fmt::format("'{}'", header[position]),
       table_->inputs[input].layer, problem,
       mayBeHeader ? ". If that line is a header, give header=True" : "");
}

}  // namespace paddle
