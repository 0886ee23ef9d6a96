#include "paddle/data/tables/ColumnStatistics.h"

#include <cmath>
#include <unordered_set>

#include "paddle/base/Checksum.h"
#include "paddle/base/Interrupt.h"
#include "paddle/base/Text.h"
#include "paddle/data/FileList.h"
#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/data/tables/DateParsing.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

constexpr size_t kMaxDistinctRows = 100'000;
constexpr size_t kMaxValues = 2'000'000;  // Shared among the columns.
constexpr size_t kMaxValuesOfColumn = 100'000;
constexpr size_t kMinValuesOfColumn = 100;
constexpr int64_t kTextsBeforeDates = 100;
constexpr size_t kMaxExamples = 100;
constexpr size_t kLongestExample = 60;  // In bytes.

std::string abridged(std::string_view text) {
  text = text.substr(0, kLongestExample);
  while (!isUtf8(text)) text.remove_suffix(1);
  return std::string(text);
}

class ColumnCounter {
 public:
  explicit ColumnCounter(size_t capacity) : capacity_(capacity) {}

  void add(std::string_view cell, const TableRow& row) {
    const std::optional<double> number = parseCellNumber(cell, row.decimal());
    if (number && std::isfinite(static_cast<float>(*number))) {
      addNumber(*number);
    } else if (isMissing(cell)) {
      column_.set_missing(column_.missing() + 1);
      if (isMissingLabel(cell)) return;  // As a category, `None` is a value.
    } else {
      addText(cell, row);
    }
    count(cell);
  }

  ColumnStatistics result() const {
    ColumnStatistics column = column_;
    column.set_distinct(std::ssize(counts_));
    column.set_singletons(
        std::ranges::count_if(counts_, [](const auto& entry) { return entry.second == 1; }));
    auto& commonest = *column.mutable_commonest();
    for (const auto& [hash, text] : examples_) {
      ColumnStatistics::Value& value = *commonest.Add();
      value.set_text(text);
      value.set_count(counts_.at(hash));
    }
    std::stable_sort(commonest.begin(), commonest.end(),
                     [](const auto& a, const auto& b) { return a.count() > b.count(); });
    return column;
  }

 private:
  void addNumber(double number) {
    const bool isFirst = column_.numbers() == 0;
    if (!isFirst && number <= column_.greatest()) column_.set_is_increasing(false);
    if (isFirst || number < column_.least()) column_.set_least(number);
    if (isFirst || number > column_.greatest()) column_.set_greatest(number);
    column_.set_numbers(column_.numbers() + 1);
    if (number == std::trunc(number)) column_.set_whole_numbers(column_.whole_numbers() + 1);
  }

  void addText(std::string_view cell, const TableRow& row) {
    requireUtf8(cell);
    // Once texts are well ahead, it does not matter whether other cells are dates.
    const bool isText = column_.texts() > column_.dates() + kTextsBeforeDates || !isDate(cell);
    // A text that is no date is the better example.
    if (!column_.has_first_text() || (isText && column_.texts() == 0)) {
      column_.set_first_text(abridged(cell));
      column_.set_first_text_location(row.location());
    }
    if (isText) return column_.set_texts(column_.texts() + 1);
    column_.set_dates(column_.dates() + 1);
    if (cell.find(':') != std::string_view::npos)
      column_.set_dates_with_time(column_.dates_with_time() + 1);
  }

  void count(std::string_view cell) {
    if (counts_.size() == capacity_) return;
    column_.set_counted(column_.counted() + 1);
    const size_t hash = std::hash<std::string_view>()(cell);
    if (++counts_[hash] > 1) return;
    if (examples_.size() < kMaxExamples) examples_.emplace_back(hash, abridged(cell));
    tokenizeWords(normalizeText(cell, buffer_), words_);
    column_.set_words(column_.words() + std::ssize(words_));
  }

  size_t capacity_;
  ColumnStatistics column_;
  std::unordered_map<size_t, int64_t> counts_;            // By a value's hash.
  std::vector<std::pair<size_t, std::string>> examples_;  // The first values, with their hashes.
  std::string buffer_;
  std::vector<std::string_view> words_;
};

class TableCounter {
 public:
  TableCounter(DataConfig data, std::string label)
      : data_(std::move(data)), label_(std::move(label)), inputs_(2) {
    // Numbers, so that the decimal mark is detected in all the columns.
    for (InputSchema& input : inputs_) input.mutable_declared()->set_kind(TableInput::NUMBERS);
    if (parsed<int32_t>(label_)) return;
    data_.mutable_table()->set_header(true);
    inputs_[kLabel].mutable_declared()->add_columns()->set_name(label_);
  }

  void add(const std::string& path) {
    if (columns_.empty() && !findColumns(path)) return;
    const Table table(path, data_, schema_, inputs_);
    for (TableCursor cursor(table); cursor.next();) {
      throwIfInterrupted();
      const std::vector<int32_t>& positions = table.inputs[kAll].positions;
      if (isMissingLabel(cursor.cell(positions[statistics_.label()]))) continue;
      statistics_.set_rows(statistics_.rows() + 1);
      size_t index = 0;
      try {
        for (; index < columns_.size(); ++index)
          columns_[index].add(cursor.cell(positions[index]), cursor);
      } catch (const Error& error) {
        fail("{}, column '{}': {}", cursor.location(),
             statistics_.has_header() ? names()[static_cast<int>(index)] : std::to_string(index),
             error.what());
      }
      if (rows_.size() < kMaxDistinctRows) rows_.insert(hashOf(cursor));
    }
  }

  TableStatistics result() const {
    TableStatistics statistics = statistics_;
    statistics.set_distinct_rows(std::ssize(rows_));
    for (const ColumnCounter& counter : columns_) {
      ColumnStatistics& column = *statistics.add_columns() = counter.result();
      if (statistics.has_header()) column.set_name(names()[statistics.columns_size() - 1]);
    }
    return statistics;
  }

 private:
  /// The first input only leads the sniffer to the header.
  enum Input { kLabel, kAll };

  const google::protobuf::RepeatedPtrField<std::string>& names() const {
    return inputs_[kAll].column_names();
  }

  /// False if the file is empty.
  bool findColumns(const std::string& path) {
    const TableLayout layout(path, data_.table(), ColumnSelection(inputs_, schema_));
    if (layout.width() == 0) return false;
    TableColumn label;
    const std::optional<int32_t> position = parsed<int32_t>(label_);
    position&& layout.findColumns(label_).empty() ? label.set_position(*position)
                                                  : label.set_name(label_);
    statistics_.set_label(layout.positionOf(label));
    statistics_.set_has_header(!layout.header().empty());
    data_.mutable_table()->set_header(statistics_.has_header());

    inputs_[kAll].set_table_width(layout.width());
    for (int32_t i = 0; i < layout.width(); ++i) {
      inputs_[kAll].add_positions(i);
      if (!statistics_.has_header()) continue;
      if (!isUtf8(layout.header()[i]))
        fail("{}: the name of column {} is not UTF-8; give the file's encoding=", path, i);
      inputs_[kAll].add_column_names(layout.header()[i]);
    }
    columns_.assign(layout.width(),
                    ColumnCounter(std::clamp(kMaxValues / layout.width(), kMinValuesOfColumn,
                                             kMaxValuesOfColumn)));
    return true;
  }

  /// Of the cells by which rows are held out.
  uint64_t hashOf(const TableRow& row) const {
    Checksum checksum;
    row.forEachCell(kAll, [&](size_t index, std::string_view cell) {
      if (statistics_.has_header() && !ValidationSplit::mayHash(names()[static_cast<int>(index)]))
        return;
      checksum.add(cell);
      checksum.add("\n");
    });
    return checksum.value();
  }

  DataConfig data_;
  std::string label_;
  TableSchema schema_;
  std::vector<InputSchema> inputs_;
  TableStatistics statistics_;
  std::vector<ColumnCounter> columns_;
  std::unordered_set<uint64_t> rows_;
};

}  // namespace

TableStatistics computeStatistics(const DataConfig& data, const std::string& label) {
  TableCounter counter(data, label);
  for (const std::string& path : listEntries(data)) counter.add(path);
  return counter.result();
}

}  // namespace paddle
