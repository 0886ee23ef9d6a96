#include "paddle/data/tables/Table.h"

#include <algorithm>

#include "paddle/base/Text.h"
#include "paddle/data/tables/Classes.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

std::vector<int32_t> positionsByName(const Layout& layout, const InputSchema& input,
                                     const WantedColumns& wanted) {
  const std::vector<std::string>& header = layout.header();
  const bool isReduced = layout.width() == wanted.reducedWidth();
  std::vector<int32_t> positions;
  for (int i = 0; i < input.positions_size(); ++i) {
    // Where it was in the training file, a column is found even if its name is empty or repeated.
    const int32_t old = isReduced ? wanted.reduced(input.positions(i)) : input.positions(i);
    const bool hasStayed = old < std::ssize(header) && header[old] == input.column_names(i);
    positions.push_back(hasStayed ? old : layout.positionOf(input.column_names(i)));
  }
  return positions;
}

/// Without names, a file must have the training file's columns, or those less the unneeded.
std::vector<int32_t> positionsByCount(const Layout& layout, const InputSchema& input,
                                      const WantedColumns& wanted) {
  std::vector<int32_t> positions(input.positions().begin(), input.positions().end());
  if (layout.width() == input.table_width()) return positions;
  for (int32_t& position : positions) {
    position = wanted.reduced(position);
    if (layout.width() == wanted.reducedWidth() && position < layout.width()) continue;
    fail("{} has {} columns, but the training data had {}", layout.path(), layout.width(),
         input.table_width());
  }
  return positions;
}

Table::Input locate(const InputSchema& input, const Layout& layout, const WantedColumns& wanted) {
  const TableInput& declared = input.declared();
  const bool isNamed = !layout.header().empty() && !input.column_names().empty();
  Table::Input located{
      .layer = declared.layer(),
      .kind = declared.kind(),
      .positions = isNamed ? positionsByName(layout, input, wanted)
                           : positionsByCount(layout, input, wanted),
      .isRequired = input.is_target() && !declared.has_missing() && !declared.missing_is_mean()};
  for (const std::string& name : input.classes()) {
    if (isMissingLabel(name)) located.namesLikeGaps.push_back(folded(name));
  }
  return located;
}

int32_t positionOfKey(const std::string& key, const Layout& layout) {
  const std::optional<int32_t> position = parsed<int32_t>(key);
  TableColumn column;
  position&& layout.positionsCalled(key).empty() ? column.set_position(*position)
                                                 : column.set_name(key);
  return layout.positionOf(column);
}

bool countsFromTheEnd(const TableSource& source) {
  return std::ranges::any_of(source.inputs(), [](const TableInput& input) {
    return std::ranges::any_of(input.columns(),
                               [](const TableColumn& column) { return column.position() < 0; });
  });
}

Decimal decimalShownIn(const Table& table) {
  Decimal decimal = Decimal::kUnknown;
  TableCursor cursor(table);
  for (size_t row = 0; row < Preview::kRows && decimal == Decimal::kUnknown && cursor.next();
       ++row) {
    for (size_t input = 0; input < table.inputs.size(); ++input) {
      if (table.inputs[input].kind != TableInput::NUMBERS) continue;
      cursor.forEachCell(input, [&](size_t, std::string_view cell) {
        if (decimal == Decimal::kUnknown) decimal = decimalShownBy(cell);
      });
    }
  }
  return decimal;
}

Decimal decimalOf(const Table& table, const TableSource& source, const CsvDialect& saved) {
  const auto named = [](const std::string& mark) {
    return mark.empty() ? Decimal::kUnknown : mark == "," ? Decimal::kComma : Decimal::kPoint;
  };
  if (source.has_decimal()) return named(source.decimal());
  if (const Decimal shown = decimalShownIn(table); shown != Decimal::kUnknown) return shown;
  // A file that has changed to commas between its cells has changed its decimal mark too.
  const bool hasChanged = table.layout.shape().format.separator == ',' && saved.separator() != ",";
  return hasChanged && saved.decimal() == "," ? Decimal::kUnknown : named(saved.decimal());
}

/// In such a file a sample with no values is a blank line.
bool hasNothingBetweenCells(const Layout& layout) {
  if (!layout.isLibsvm()) return layout.width() == 1;
  Cells cells;
  return layout.rows()->next(cells) && cells[0].empty();  // It has no labels.
}

}  // namespace

Table::Table(const std::string& path, const DataConfig& data, const TableSchema& schema,
             std::span<const InputSchema> wanted)
    : Table(path, data, WantedColumns(wanted, schema)) {}

Table::Table(const std::string& path, const DataConfig& data, const WantedColumns& wanted)
    : layout(path, data.table(), wanted), isForPrediction(data.has_prediction()) {
  if (layout.width() == 0) return;
  const TableSource& source = data.table();
  for (const InputSchema& input : wanted.inputs()) inputs.push_back(locate(input, layout, wanted));
  if (source.has_key()) keyPosition = positionOfKey(source.key(), layout);

  // Under a header, a row may end early, and its other cells are empty. But after a run of blanks
  // or without its name, the cell that is gone need not be the last.
  const SniffedFile& shape = layout.shape();
  const bool hasHeader = !shape.header.empty();
  const bool mayEndEarly = hasHeader && !shape.format.mergesSeparators && !shape.hasRowNames;
  fewestCells = std::max(mayEndEarly ? 0 : layout.width(), keyPosition.value_or(0) + 1);
  for (const Input& input : inputs) {
    for (const int32_t position : input.positions)
      fewestCells = std::max(fewestCells, position + 1);
  }
  // A row without any separator is more likely to have been written with another.
  if (mayEndEarly) fewestCells = std::min(fewestCells, 2);
  // Without one, a spare cell that is filled after all would have been the last column.
  const bool maySpill = hasHeader || !countsFromTheEnd(source);
  mostCells = layout.width() + (maySpill ? shape.spareCells : 0);

  decimal = decimalOf(*this, source, wanted.schema().dialect());
  holdout = Holdout(source.held_out(), layout, wanted.schema(), decimal);
  keepsEmptyRows = isForPrediction && holdout.isEmpty();
  keepsBlankLines = keepsEmptyRows && hasNothingBetweenCells(layout);
}

}  // namespace paddle
