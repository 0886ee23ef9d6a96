#include "paddle/data/tables/TableRow.h"

#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {

bool TableRow::isHeldOut() const {
  const ValidationSplit& split = table_->validationSplit;
  return split.timePosition() ? time() >= split.firstTime() : split.includes(cells_, number_);
}

std::optional<double> TableRow::time() const {
  const int32_t position = table_->validationSplit.timePosition().value_or(0);
  try {
    if (const auto number = parseCellNumber(cells_[position], decimal())) {
      if (!std::isfinite(*number)) fail("'{:.40}' is not finite", cells_[position]);
      return number;
    }
    const auto date = parseDateOrMissing(cells_[position], table_->validationSplit.dateOrder);
    return date ? std::optional(date->unixTime()) : std::nullopt;
  } catch (const Error& error) {
    failInCell("holdout", position, error.what());
  }
}

bool TableRow::lacksTarget() const {
  for (const Table::Input& input : table_->inputs) {
    if (!input.isRequired) continue;
    const auto isMissingCell = [&](int32_t position) {
      const std::string_view cell = cells_[position];
      // An empty list of labels is not a missing one.
      if (input.kind == TableInput::CLASSES && input.positions.size() == 1)
        return !cell.empty() && isMissingLabel(cell);
      if (input.kind != TableInput::CLASS) return isMissing(cell);
      return isMissingLabel(cell) &&
             std::ranges::count(input.namesLikeMissing, normalizeText(cell)) == 0;
    };
    if (std::ranges::any_of(input.positions, isMissingCell)) return true;
  }
  return false;
}

std::string TableRow::location() const {
  return fmt::format("{}, {} {}", table_->layout.path(), table_->layout.isArrow() ? "row" : "line",
                     line_);
}

void TableRow::failInCell(std::string_view reader, int32_t position,
                          std::string_view problem) const {
  const std::vector<std::string>& header = table_->layout.header();
  const bool mayBeHeader = number_ == 1 && header.empty();
  fail("{} (sample {}), column {}, {}: {}{}", location(), number_,
       header.empty() ? std::to_string(position) : fmt::format("'{}'", header[position]), reader,
       problem, mayBeHeader ? ". If that line is a header, give header=True" : "");
}

}  // namespace paddle
