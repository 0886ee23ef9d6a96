#include "paddle/data/tables/Table.h"

#include <algorithm>

#include "paddle/base/Text.h"
#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/data/tables/DateParsing.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

std::vector<int32_t> positionsByName(const TableLayout& layout, const InputSchema& input,
                                     const ColumnSelection& selection) {
  const std::vector<std::string>& header = layout.header();
  const bool isReduced = layout.width() == selection.reducedWidth();
  std::vector<int32_t> positions;
  for (int i = 0; i < input.positions_size(); ++i) {
    // Where it was in the training file, a column is found even if its name is empty or repeated.
    const int32_t old = isReduced ? selection.reduced(input.positions(i)) : input.positions(i);
    const bool hasStayed = old < std::ssize(header) && header[old] == input.column_names(i);
    positions.push_back(hasStayed ? old : layout.positionOf(input.column_names(i)));
  }
  return positions;
}

/// Without names, a file must have the training file's columns, with or without the unread ones.
std::vector<int32_t> positionsByIndex(const TableLayout& layout, const InputSchema& input,
                                      const ColumnSelection& selection) {
  std::vector<int32_t> positions(input.positions().begin(), input.positions().end());
  if (layout.width() == input.table_width()) return positions;
  for (int32_t& position : positions) {
    position = selection.reduced(position);
    if (layout.width() == selection.reducedWidth() && position < layout.width()) continue;
    fail("{} has {} columns, but the training data had {}", layout.path(), layout.width(),
         input.table_width());
  }
  return positions;
}

Table::Input locate(const InputSchema& input, const TableLayout& layout,
                    const ColumnSelection& selection) {
  const TableInput& declared = input.declared();
  const bool isNamed = !layout.header().empty() && !input.column_names().empty();
  Table::Input located{
      .layer = declared.layer(),
      .kind = declared.kind(),
      .positions = isNamed ? positionsByName(layout, input, selection)
                           : positionsByIndex(layout, input, selection),
      .isRequired = input.is_target() && !declared.has_missing() && !declared.missing_is_mean()};
  for (const std::string& name : input.classes()) {
    if (isMissingLabel(name)) located.namesLikeMissing.push_back(normalizeText(name));
  }
  return located;
}

/// The training file's spelling of a name, if exactly one of its columns matches.
std::string spellingInTraining(const std::string& name, const ColumnSelection& selection) {
  const auto& header = selection.schema().dialect().header();
  const auto matches = [wanted = normalizeColumnName(name)](const std::string& heading) {
    return normalizeColumnName(heading) == wanted;
  };
  return std::ranges::count_if(header, matches) == 1 ? *std::ranges::find_if(header, matches)
                                                     : name;
}

int32_t positionOfKey(const std::string& key, const TableLayout& layout,
                      const ColumnSelection& selection) {
  const std::optional<int32_t> position = parsed<int32_t>(key);
  TableColumn column;
  if (!layout.findColumns(key).empty()) {
    column.set_name(key);
  } else if (position) {
    column.set_position(*position);
  } else {
    column.set_name(spellingInTraining(key, selection));
  }
  return layout.positionOf(column);
}

bool countsFromTheEnd(const TableSource& source) {
  return std::ranges::any_of(source.inputs(), [](const TableInput& input) {
    return std::ranges::any_of(input.columns(),
                               [](const TableColumn& column) { return column.position() < 0; });
  });
}

Decimal detectTableDecimal(const Table& table) {
  Decimal decimal = Decimal::kUnknown;
  TableCursor cursor(table);
  for (size_t row = 0; row < CsvPreview::kRows && decimal == Decimal::kUnknown && cursor.next();
       ++row) {
    for (size_t input = 0; input < table.inputs.size(); ++input) {
      if (table.inputs[input].kind != TableInput::NUMBERS) continue;
      cursor.forEachCell(input, [&](size_t, std::string_view cell) {
        if (decimal == Decimal::kUnknown) decimal = detectDecimal(cell);
      });
    }
  }
  return decimal;
}

Decimal decimalOf(const Table& table, const TableSource& source, const CsvDialect& saved) {
  const auto named = [](const std::string& mark) {
    return mark.empty() ? Decimal::kUnknown : mark == "," ? Decimal::kComma : Decimal::kPoint;
  };
  if (table.layout.isArrow()) {  // Its floats come with a point, whatever other files have.
    const bool hasPoint = source.decimal() == "." || detectTableDecimal(table) == Decimal::kPoint;
    return hasPoint ? Decimal::kPoint : Decimal::kUnknown;
  }
  if (source.has_decimal()) return named(source.decimal());
  if (const Decimal shown = detectTableDecimal(table); shown != Decimal::kUnknown) return shown;
  // A file that has changed to commas between its cells has changed its decimal mark too.
  const bool hasChanged =
      table.layout.dialect().format.separator == ',' && saved.separator() != ",";
  return hasChanged && saved.decimal() == "," ? Decimal::kUnknown : named(saved.decimal());
}

/// The order of day and month in a column: the declared one, else the one that the file shows, else
/// training's. The search ends early if the first dates read the same in any order.
DateOrder dateOrderOf(const Table& table, int32_t position, DateOrder declared, DateOrder saved) {
  if (declared != UNKNOWN_ORDER) return declared;
  bool isNeeded = false;
  size_t filled = 0;
  for (TableCursor cursor(table); (isNeeded || filled < CsvPreview::kRows) && cursor.next();) {
    const std::string_view cell = cursor.cell(position);
    if (isMissing(cell)) continue;
    if (const DateOrder shown = orderShownBy(cell); shown != UNKNOWN_ORDER) return shown;
    isNeeded = isNeeded || dependsOnOrder(cell);
    ++filled;
  }
  return saved;
}

void chooseDateOrders(Table& table, const ColumnSelection& selection) {
  for (size_t input = 0; input < table.inputs.size(); ++input) {
    const InputSchema& schema = selection.inputs()[input];
    const TableInput::Kind kind = schema.declared().kind();
    if (kind != TableInput::DATE && kind != TableInput::DATE_PARTS) continue;
    for (int i = 0; i < schema.positions_size(); ++i) {
      const DateOrder saved = i < schema.date_orders_size() ? schema.date_orders(i) : UNKNOWN_ORDER;
      table.inputs[input].dateOrders.push_back(dateOrderOf(table, table.inputs[input].positions[i],
                                                           schema.declared().date_order(), saved));
    }
  }
  if (const std::optional<int32_t> time = table.validationSplit.timePosition()) {
    const HoldoutSchema& holdout = selection.schema().holdout();
    table.validationSplit.dateOrder =
        dateOrderOf(table, *time, holdout.declared().date_order(), holdout.date_order());
  }
}

/// Whether a sample with no values is written as a blank line.
bool emptySampleIsBlankLine(const TableLayout& layout) {
  if (!layout.isLibsvm()) return layout.width() == 1;
  Cells cells;
  return layout.rows()->next(cells) && cells[0].empty();  // It has no labels.
}

}  // namespace

Table::Table(const std::string& path, const DataConfig& data, const TableSchema& schema,
             std::span<const InputSchema> selected, std::optional<std::string_view> bytes)
    : Table(path, data, ColumnSelection(selected, schema), bytes) {}

Table::Table(const std::string& path, const DataConfig& data, const ColumnSelection& selection,
             std::optional<std::string_view> bytes)
    : layout(path, data.table(), selection, bytes), isForPrediction(data.has_prediction()) {
  if (layout.width() == 0) return;
  const TableSource& source = data.table();
  for (const InputSchema& input : selection.inputs())
    inputs.push_back(locate(input, layout, selection));
  if (source.has_key()) keyPosition = positionOfKey(source.key(), layout, selection);

  // Under a header a row may end early, and its remaining cells are empty. Not so with merged
  // separators or row names, where the missing cell need not be the last.
  const SniffedDialect& dialect = layout.dialect();
  const bool hasHeader = !dialect.header.empty();
  const bool mayEndEarly = hasHeader && !dialect.format.mergesSeparators && !dialect.hasRowNames;
  minCells = std::max(mayEndEarly ? 0 : layout.width(), keyPosition.value_or(0) + 1);
  for (const Input& input : inputs) {
    for (const int32_t position : input.positions) minCells = std::max(minCells, position + 1);
  }
  // A row without any separator is more likely to have been written with another.
  if (mayEndEarly) minCells = std::min(minCells, 2);
  // Without a header, a filled spare cell would shift the positions that count from the end.
  const bool allowsSpareCells = hasHeader || !countsFromTheEnd(source);
  maxCells = layout.width() + (allowsSpareCells ? dialect.spareCells : 0);

  decimal = decimalOf(*this, source, selection.schema().dialect());
  validationSplit = ValidationSplit(source.held_out(), layout, selection.schema(), decimal);
  chooseDateOrders(*this, selection);
  keepsEmptyRows = isForPrediction && validationSplit.isEmpty();
  keepsBlankLines = keepsEmptyRows && emptySampleIsBlankLine(layout);
}

std::vector<int32_t> Table::usedPositions() const {
  if (inputs.empty()) return {};
  std::set<int32_t> used = validationSplit.positions();
  for (const Input& input : inputs) used.insert(input.positions.begin(), input.positions.end());
  if (keyPosition) used.insert(*keyPosition);
  return {used.begin(), used.end()};
}

}  // namespace paddle
