#include "paddle/cli/predict/RecordFormat.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "paddle/data/tables/NumberParsing.h"
#include "paddle/data/tables/TextNormalization.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {

std::string jsonText(std::string_view text) {
  requireUtf8(text);
  return nlohmann::json(text).dump();
}

std::string csvText(std::string_view text) {
  const bool isFormula = text.size() > 1 && text.find_first_of("=+-@\t\r") == 0 &&
                         !parseCellNumber(text, Decimal::kUnknown);
  std::string cell = isFormula ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",;\t\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

namespace {

template <class ItemAt>
std::string jsonList(Range range, const ItemAt& itemAt) {
  std::string json = "[";
  for (int64_t i = range.begin; i < range.end; ++i)
    json += (i > range.begin ? "," : "") + itemAt(i);
  return json + ']';
}

/// A row in the form that a provider would yield.
std::string jsonRow(const Field& field, const HostTensor& column, int64_t row) {
  if (field.type.isSparse()) {
    return jsonList(segmentOf(column.rowOffsets, row), [&](int64_t i) {
      if (field.type.kind == TensorKind::kSparseBinary) return std::to_string(column.ids[i]);
      return fmt::format("[{},{}]", column.ids[i], column.values[i]);
    });
  }
  const std::vector<Field::Cell> cells = field.cellsOf(column, row);
  const auto cellAt = [&](int64_t i) {
    return cells[i].isText ? jsonText(cells[i].text) : cells[i].text;
  };
  return field.count == 1 ? cellAt(0) : jsonList({0, field.count}, cellAt);
}

std::string jsonSample(const Field& field, const HostTensor& column, int64_t sample) {
  const auto rowAt = [&](int64_t row) { return jsonRow(field, column, row); };
  if (field.type.level == SequenceLevel::kRow) return rowAt(sample);
  if (field.type.level == SequenceLevel::kSequence) return jsonList(column.rowsOf(sample), rowAt);
  return jsonList(segmentOf(column.sequences.firstSubSequences, sample), [&](int64_t sub) {
    return jsonList(segmentOf(column.sequences.subStarts, sub), rowAt);
  });
}

/// Whether it has the same number of cells in each sample, which can then be columns of a CSV.
bool hasColumns(const Field& field) {
  return field.type.level == SequenceLevel::kRow && !field.type.isSparse();
}

std::string headingOf(const Field& field, int64_t i) {
  if (field.content != Field::kValues) return fmt::format("{}_{}", field.name, i + 1);
  return fmt::format(
      "{}_{}", field.name,
      i < std::ssize(field.units.classes) ? field.units.classes[i] : std::to_string(i));
}

}  // namespace

std::vector<std::string> RecordFormat::columnsOf(const Field& field) {
  if (!hasColumns(field) || field.count == 1) return {field.name};
  std::vector<std::string> names(field.count);
  for (int64_t i = 0; i < field.count; ++i) names[i] = headingOf(field, i);
  return names;
}

std::string RecordFormat::header() const {
  if (isJson) return "";
  std::vector<std::string> cells;
  if (!keyName.empty()) cells.push_back(csvText(keyName));
  for (const Field& field : fields) {
    for (const std::string& name : columnsOf(field)) cells.push_back(csvText(name));
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string RecordFormat::line(std::string_view key, const std::vector<HostTensor>& outputs,
                               int64_t sample) const {
  std::vector<std::string> items;
  if (!keyName.empty())
    items.push_back(isJson ? jsonText(keyName) + ':' + jsonText(key) : csvText(key));
  for (const Field& field : fields) {
    const HostTensor& column = outputs[field.output];
    if (field.content == Field::kText) {
      const std::string text = field.textOf(column, sample);
      items.push_back(isJson ? jsonText(field.name) + ':' + jsonText(text) : csvText(text));
    } else if (isJson) {
      items.push_back(jsonText(field.name) + ':' + jsonSample(field, column, sample));
    } else if (hasColumns(field)) {
      for (const Field::Cell& cell : field.cellsOf(column, sample))
        items.push_back(cell.isText ? csvText(cell.text) : cell.text);
    } else {
      items.push_back(csvText(jsonSample(field, column, sample)));
    }
  }
  return fmt::format("{}{}{}\n", isJson ? "{" : "", fmt::join(items, ","), isJson ? "}" : "");
}

std::string RecordFormat::emptyLine(std::string_view key) const {
  std::string text = isJson ? '{' + jsonText(keyName) + ':' + jsonText(key) : csvText(key);
  for (const Field& field : fields) {
    const auto count = std::ssize(columnsOf(field));
    if (isJson) {
      const auto null = [](int64_t) { return std::string("null"); };
      text +=
          ',' + jsonText(field.name) + ':' + (count == 1 ? null(0) : jsonList({0, count}, null));
    } else {
      text.append(count, ',');
    }
  }
  return text + (isJson ? "}\n" : "\n");
}

}  // namespace paddle
