#include "paddle/data/tables/SchemaInference.h"

#include <fmt/ranges.h>
#include <glog/logging.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <cmath>

#include "paddle/data/FileList.h"
#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/data/tables/Targets.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

/// A running mean and variance, by Welford's algorithm.
struct Moments {
  void add(double x) {
    const double step = x - mean;
    mean += step / ++count;
    squares += step * (x - mean);
  }
  double deviation() const { return count > 0 ? std::sqrt(squares / count) : 0; }

  double count = 0;
  double mean = 0;
  double squares = 0;
};

bool needsMoments(const TableInput& input) {
  return input.standardize() || input.missing_is_mean();
}

bool needsClasses(const TableInput& input) {
  return input.kind() == TableInput::CLASS && input.class_names().empty();
}

/// What the config alone says about one of the model's inputs.
InputSchema declarationOf(const std::string& layer, const TableSource& source,
                          const ModelConfig& model) {
  const auto declared = std::ranges::find(source.inputs(), layer, &TableInput::layer);
  if (declared == source.inputs().end()) {
    std::vector<std::string> layers;
    for (const TableInput& input : source.inputs()) layers.push_back(input.layer());
    fail("define_table_sources has no columns for data layer '{}', only for {}", layer, layers);
  }
  const auto found = std::ranges::find(model.layers(), layer, &LayerConfig::name);
  const uint64_t size = found == model.layers().end() ? 0 : found->size();
  if (size < 1 || size > std::numeric_limits<int32_t>::max())
    fail("data layer '{}' needs a size from 1 to 2^31 - 1", layer);
  if (static_cast<uint64_t>(declared->class_names_size()) > size) {
    fail("data layer '{}' has size {}, but {} class names", layer, size,
         declared->class_names_size());
  }
  InputSchema input;
  *input.mutable_declared() = *declared;
  input.set_size(static_cast<int32_t>(size));
  *input.mutable_classes() = declared->class_names();
  return input;
}

/// Whether a saved schema fits the input's declaration. Imputation and standardization may change
/// without inferring it again.
bool canReuse(const InputSchema& known, const InputSchema& input) {
  const auto selection = [](TableInput declared) {
    declared.clear_filling();
    declared.clear_standardize();
    declared.clear_first_index();
    declared.clear_max_length();
    return declared;
  };
  return known.size() == input.size() &&
         !(needsMoments(input.declared()) && known.means().empty()) &&
         google::protobuf::util::MessageDifferencer::Equivalent(selection(known.declared()),
                                                                selection(input.declared()));
}

void resolveColumns(const TableLayout& layout, InputSchema& input) {
  const TableInput& declared = input.declared();
  for (const TableColumn& column : declared.columns()) {
    const int32_t last = layout.positionOf(column);
    const bool endsRange = column.ends_range() && !input.positions().empty();
    const int32_t first = endsRange ? *input.positions().rbegin() + 1 : last;
    if (last < first - 1) {
      fail("{}: a range of columns for data layer '{}' runs backwards, from position {} to {}",
           layout.path(), declared.layer(), first - 1, last);
    }
    for (int32_t position = first; position <= last; ++position) {
      input.add_positions(position);
      if (layout.header().empty()) continue;
      if (!isUtf8(layout.header()[position]))
        fail(
            "{}: the name of column {} is not UTF-8; save the file as UTF-8, or give its encoding=",
            layout.path(), position);
      input.add_column_names(layout.header()[position]);
    }
  }
  input.set_table_width(layout.width());
  if (declared.kind() == TableInput::NUMBERS && input.positions_size() != input.size()) {
    fail("data layer '{}' has size {}, but is given {} columns of {}", declared.layer(),
         input.size(), input.positions_size(), layout.path());
  }
}

/// Resolves the columns of all inputs. Spare cells (unnamed, or empty in the first rows) count as
/// columns only if the config needs them.
void resolveColumns(TableLayout& layout, std::vector<InputSchema>& inputs) {
  std::vector<InputSchema> chosen = inputs;
  try {
    for (InputSchema& input : chosen) resolveColumns(layout, input);
    inputs = std::move(chosen);
  } catch (const Error&) {
    if (layout.dialect().spareCells == 0) throw;
    layout.widen();
    resolveColumns(layout, inputs);
  }
}

CsvDialect storedDialect(const SniffedDialect& sniffed) {
  CsvDialect dialect;
  dialect.set_separator(std::string(1, sniffed.format.separator));
  for (const std::string& name : sniffed.header) dialect.add_header(isUtf8(name) ? name : "");
  dialect.set_width(sniffed.width);
  dialect.set_spare_cells(sniffed.spareCells);
  dialect.set_has_row_names(sniffed.hasRowNames);
  return dialect;
}

/// Takes the column positions and the dialect from the first file that is not empty.
void inferColumns(const DataConfig& data, std::vector<InputSchema>& inputs, TableSchema& schema) {
  schema.clear_dialect();
  const std::vector<std::string> files = listEntries(data);
  for (const std::string& path : files) {
    TableLayout layout(path, data.table(), ColumnSelection(inputs, schema));
    if (layout.width() == 0) continue;
    resolveColumns(layout, inputs);
    if (!layout.isLibsvm()) *schema.mutable_dialect() = storedDialect(layout.dialect());
    return;
  }
  fail("there are no samples in {}",
       data.has_files() ? data.files() : fmt::to_string(fmt::join(files, ", ")));
}

/// Takes the decimal mark from the first file that shows one, and has the validation split hash the
/// named columns that all files have.
void inferDecimalAndSplit(DataConfig data, std::span<const InputSchema> inputs,
                          TableSchema& schema) {
  if (!schema.has_dialect()) return;
  const bool choosesHoldout = data.table().held_out() > 0 && schema.holdout_columns().empty();
  data.mutable_table()->clear_held_out();
  std::set<std::string> shared;
  for (const std::string& name : schema.dialect().header()) {
    if (choosesHoldout && ValidationSplit::mayHash(name)) shared.insert(name);
  }
  for (const std::string& path : listEntries(data)) {
    const Table table(path, data, schema, inputs);
    if (!schema.dialect().has_decimal() && table.decimal != Decimal::kUnknown)
      schema.mutable_dialect()->set_decimal(table.decimal == Decimal::kComma ? "," : ".");
    if (table.layout.header().empty()) continue;
    std::erase_if(shared, [&](const auto& name) { return table.layout.findColumns(name).empty(); });
  }
  schema.mutable_holdout_columns()->Add(shared.begin(), shared.end());
}

/// Accumulates one input's class vocabulary or column statistics.
class InputStatistics {
 public:
  explicit InputStatistics(const InputSchema& input)
      : moments_(needsMoments(input.declared()) ? input.positions_size() : 0) {
    if (needsClasses(input.declared())) classes_.emplace(input.size());
  }

  bool needsRows() const { return classes_ || !moments_.empty(); }

  /// Whether more rows could change at most how a class is spelled.
  bool isSettled() const { return moments_.empty() && (!classes_ || classes_->isFull()); }

  /// Held-out rows may add a class, but do not affect the statistics.
  void add(const TableCursor& cursor, size_t input, bool isHeldOut, bool mayBeHeader) {
    if (!classes_ && (moments_.empty() || isHeldOut)) return;
    cursor.forEachCell(input, [&](size_t index, std::string_view cell) {
      if (!classes_) {
        if (const auto number = parseNumberOrMissing(cell, cursor.decimal()))
          moments_[index].add(*number);
      } else if (mayBeHeader && isUtf8(cell) && !isMissingLabel(cell)) {
        possibleHeaders_.emplace_back(cursor.location(), cell);
      } else if (!isMissingLabel(cell)) {
        classes_->add(cell);
      }
    });
  }

  void writeTo(InputSchema& input) {
    for (const Moments& column : moments_) {
      input.add_means(column.mean);
      input.add_deviations(column.deviation());
    }
    if (!classes_) return;
    for (const auto& [location, name] : possibleHeaders_) {
      if (!classes_->looksLikeHeader(name)) continue;
      fail(
          "{} may be a header, since no row below it has the class '{:.40}'. Give header=True if "
          "it is, and header=False if it is a sample",
          location, name);
    }
    for (const auto& [location, name] : possibleHeaders_) classes_->add(name);
    const std::vector<std::string> names = classes_->names();
    input.mutable_classes()->Add(names.begin(), names.end());
    LOG(INFO) << fmt::format(
        "The {} classes of '{}': {:.200}{}", names.size(), input.declared().layer(),
        fmt::to_string(fmt::join(names, ", ")),
        classes_->mergesSpellings()
            ? ". Their other spellings count as these, since the layer has no room for more"
            : "");
  }

 private:
  std::vector<Moments> moments_;
  std::optional<ClassVocabularyBuilder> classes_;
  /// The location and label of each file's first row, where that may be a header.
  std::vector<std::pair<std::string, std::string>> possibleHeaders_;
};

/// Scans the files, if any input needs class names, means or deviations.
void inferStatistics(const DataConfig& data, std::vector<InputSchema>& inputs,
                     const TableSchema& schema) {
  std::vector<InputStatistics> statistics(inputs.begin(), inputs.end());
  if (std::ranges::none_of(statistics, &InputStatistics::needsRows)) return;
  const bool hasMoments = std::ranges::any_of(inputs, needsMoments, &InputSchema::declared);
  constexpr int64_t kRowsToChooseSpellings = 100'000;
  int64_t rows = 0;
  for (const std::string& path : listEntries(data)) {
    const Table table(path, data, schema, inputs);
    const bool isHeaderUnknown = !data.table().has_header() && table.layout.header().empty();
    for (TableCursor cursor(table); cursor.next();) {
      if (cursor.lacksTarget()) continue;
      const bool isHeldOut = hasMoments && cursor.isHeldOut();
      const bool mayBeHeader = isHeaderUnknown && cursor.number() == 1 &&
                               std::ranges::none_of(cursor.cells(), isWrittenNumber);
      for (size_t input = 0; input < inputs.size(); ++input)
        statistics[input].add(cursor, input, isHeldOut, mayBeHeader);
      if (++rows >= kRowsToChooseSpellings &&
          std::ranges::all_of(statistics, &InputStatistics::isSettled))
        break;
    }
  }
  for (size_t input = 0; input < inputs.size(); ++input) statistics[input].writeTo(inputs[input]);
}

/// A schema inferred from test data matches training's only if the test data has every class and no
/// means are needed. Fails otherwise.
void requireAsInTraining(const InputSchema& input) {
  const bool mayLackClasses = needsClasses(input.declared()) && input.classes_size() < input.size();
  if (!mayLackClasses && !needsMoments(input.declared())) return;
  fail(
      "data layer '{}' needs the {} of the training data, which test data cannot show. Give the "
      "training files too, or a checkpoint that has a columns.json{}",
      input.declared().layer(), mayLackClasses ? "classes" : "means",
      mayLackClasses ? ", or names=" : "");
}

/// If a pretrained classifier's own head predicts the input, and knows all its classes by name,
/// they take the head's ids.
void adoptPretrainedClasses(const ModelConfig& model, InputSchema& input) {
  if (!needsClasses(input.declared())) return;
  for (const PretrainedModel& pretrained : model.pretrained()) {
    for (const PretrainedModel::Network& network : pretrained.networks()) {
      const auto& names = network.class_names();
      const auto isKnown = [&](const std::string& name) {
        return std::ranges::count(names, name) == 1;
      };
      if (std::ranges::count(input.predicted_by(), network.output_layer()) == 0 ||
          names.size() != input.size() || !std::ranges::all_of(input.classes(), isKnown))
        continue;
      *input.mutable_classes() = names;
      LOG(INFO) << fmt::format("The classes of '{}' take the order of the pretrained head: {:.200}",
                               input.declared().layer(), fmt::to_string(fmt::join(names, ", ")));
    }
  }
}

void inferInputs(const DataConfig& data, const ModelConfig& model, std::vector<InputSchema> inputs,
                 TableSchema& schema) {
  inferColumns(data, inputs, schema);
  TableSchema roles;
  roles.mutable_inputs()->Add(inputs.begin(), inputs.end());
  findTargets(model, roles);
  inputs.assign(roles.inputs().begin(), roles.inputs().end());
  inferDecimalAndSplit(data, inputs, schema);
  inferStatistics(data, inputs, schema);
  for (InputSchema& input : inputs) adoptPretrainedClasses(model, input);
  if (data.for_test()) std::ranges::for_each(inputs, requireAsInTraining);
  schema.mutable_inputs()->Add(inputs.begin(), inputs.end());
}

}  // namespace

bool readsTables(const TrainerConfig& config) {
  return config.data_config().has_table() || config.test_data_config().has_table();
}

void inferSchema(TrainerConfig& config) {
  const DataConfig& data =
      config.data_config().has_table() ? config.data_config() : config.test_data_config();
  TableSchema& schema = *config.mutable_table_schema();
  auto& known = *schema.mutable_inputs();
  std::vector<InputSchema> unknown;
  for (const std::string& layer : config.model_config().input_layer_names()) {
    const InputSchema input = declarationOf(layer, data.table(), config.model_config());
    const auto found = std::ranges::find_if(
        known, [&](const InputSchema& old) { return old.declared().layer() == layer; });
    if (found != known.end() && canReuse(*found, input)) {
      *found->mutable_declared() = input.declared();
      continue;
    }
    if (found != known.end()) known.erase(found);
    unknown.push_back(input);
  }
  if (!unknown.empty()) inferInputs(data, config.model_config(), std::move(unknown), schema);
  findTargets(config.model_config(), schema);
}

}  // namespace paddle
