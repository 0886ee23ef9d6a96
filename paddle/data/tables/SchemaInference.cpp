#include "paddle/data/tables/SchemaInference.h"

#include <fmt/ranges.h>
#include <glog/logging.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "paddle/base/Interrupt.h"
#include "paddle/data/FileList.h"
#include "paddle/data/tables/DenseEncoder.h"
#include "paddle/data/tables/InputStatistics.h"
#include "paddle/data/tables/NumberStatistics.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/data/tables/Targets.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

using google::protobuf::util::MessageDifferencer;

/// What the config alone says about an input. It has no size if the model has no such layer yet.
InputSchema declarationOf(const TableInput& declared, const ModelConfig& model) {
  const std::string& layer = declared.layer();
  InputSchema input;
  *input.mutable_declared() = declared;
  *input.mutable_classes() = declared.class_names();
  if (declared.has_buckets()) input.set_size(declared.buckets());
  const auto found = std::ranges::find(model.layers(), layer, &LayerConfig::name);
  if (found == model.layers().end()) return input;

  const uint64_t size = found->size();
  if (size < 1 || size > std::numeric_limits<int32_t>::max())
    fail("data layer '{}' needs a size from 1 to 2^31 - 1", layer);
  if (static_cast<uint64_t>(declared.class_names_size()) > size) {
    fail("data layer '{}' has size {}, but {} class names", layer, size,
         declared.class_names_size());
  }
  if (declared.has_buckets() && std::cmp_not_equal(declared.buckets(), size))
    fail("data layer '{}' has size {}, but buckets={}", layer, size, declared.buckets());
  if (declared.has_positive() && size != 2)
    fail("data layer '{}' has size {}, but with positive= there are 2 classes", layer, size);
  input.set_size(static_cast<int32_t>(size));
  return input;
}

/// Whether a saved schema fits the input's declaration. Imputation and standardization may change
/// without inferring it again. Tokens that were hashed stay so.
bool canReuse(const InputSchema& known, const InputSchema& input) {
  const auto selection = [](TableInput declared) {
    if (!declared.missing_is_flagged()) declared.clear_filling();
    declared.clear_standardize();
    declared.clear_as_target();
    declared.clear_first_index();
    declared.clear_max_length();
    declared.clear_buckets();
    declared.clear_date_order();
    return declared;
  };
  const TableInput& declared = input.declared();
  return (!input.has_size() || known.size() == input.size()) &&
         !(needsMoments(declared) && known.means().empty()) &&
         !(needsScalings(declared) && known.scalings().empty()) &&
         !(declared.has_buckets() && !known.vocabulary().empty()) &&
         MessageDifferencer::Equivalent(selection(known.declared()), selection(declared));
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
  const bool mayHaveMore = needsScalings(declared) && input.positions_size() < input.size();
  if (isDense(declared) && input.has_size() && input.positions_size() != input.size() &&
      !mayHaveMore) {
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

/// Takes the decimal mark and the order of dates from the files that show them, and has the
/// validation split hash the named columns that all files have.
void inferDecimalAndSplit(DataConfig data, std::span<InputSchema> inputs, TableSchema& schema) {
  if (!schema.has_dialect()) return;
  const bool choosesHoldout =
      data.table().held_out() > 0 && schema.holdout_columns().empty() && !schema.has_holdout();
  data.mutable_table()->clear_held_out();
  std::set<std::string> shared;
  for (const std::string& name : schema.dialect().header()) {
    if (choosesHoldout && ValidationSplit::mayHash(name)) shared.insert(name);
  }
  for (const std::string& path : listEntries(data)) {
    const Table table(path, data, schema, inputs);
    if (!schema.dialect().has_decimal() && table.decimal != Decimal::kUnknown)
      schema.mutable_dialect()->set_decimal(table.decimal == Decimal::kComma ? "," : ".");
    // Where the file shows no order of its own, it has that of the files before it.
    for (size_t i = 0; i < table.inputs.size(); ++i) {
      const std::vector<DateOrder>& orders = table.inputs[i].dateOrders;
      inputs[i].mutable_date_orders()->Assign(orders.begin(), orders.end());
    }
    if (table.layout.header().empty()) continue;
    std::erase_if(shared, [&](const auto& name) { return table.layout.findColumns(name).empty(); });
  }
  schema.mutable_holdout_columns()->Add(shared.begin(), shared.end());
}

/// For a holdout by time, finds the time from which on rows are held out, unless that is known.
void inferHoldoutTime(const DataConfig& data, std::span<const InputSchema> inputs,
                      TableSchema& schema) {
  if (!schema.holdout().declared().has_time() || schema.holdout().has_first_time()) return;
  HoldoutSchema& holdout = *schema.mutable_holdout();
  const std::vector<std::string> files = listEntries(data);
  for (size_t i = 0; i < files.size() && holdout.date_order() == UNKNOWN_ORDER; ++i)
    holdout.set_date_order(Table(files[i], data, schema, inputs).validationSplit.dateOrder);
  QuantileSample times;
  for (const std::string& path : files) {
    const Table table(path, data, schema, inputs);
    for (TableCursor cursor(table); cursor.next();) {
      throwIfInterrupted();
      if (cursor.lacksTarget()) continue;
      if (const std::optional<double> time = cursor.time()) times.add(*time);
    }
  }
  const double first = times.startOfTop(holdout.share());
  if (std::isnan(first)) fail("holdout(by_time=) needs rows of at least two different times");
  holdout.set_first_time(first);
}

/// Scans the files, if any input needs something from their rows.
void inferStatistics(const DataConfig& data, std::vector<InputSchema>& inputs,
                     const TableSchema& schema) {
  std::map<size_t, std::unique_ptr<InputStatistics>> statistics;
  for (size_t input = 0; input < inputs.size(); ++input) {
    if (auto made = InputStatistics::create(inputs[input])) statistics[input] = std::move(made);
  }
  if (statistics.empty()) return;
  const auto isSettled = [](const auto& entry) { return entry.second->isSettled(); };
  // Classes come from all rows, and hashing a wide row is slow.
  const bool needsSplit = std::ranges::any_of(statistics, [&](const auto& entry) {
    const TableInput& declared = inputs[entry.first].declared();
    return !needsClasses(declared) || declared.balance();
  });
  constexpr int64_t kRowsToChooseSpellings = 100'000;
  int64_t rows = 0;
  for (const std::string& path : listEntries(data)) {
    const Table table(path, data, schema, inputs);
    const bool isHeaderUnknown = !data.table().has_header() && table.layout.header().empty();
    for (TableCursor cursor(table); cursor.next();) {
      throwIfInterrupted();
      if (cursor.lacksTarget()) continue;
      const InputStatistics::RowFacts facts{
          .isHeldOut = needsSplit && cursor.isHeldOut(),
          .mayBeHeader = isHeaderUnknown && cursor.number() == 1 &&
                         std::ranges::none_of(cursor.cells(), isWrittenNumber)};
      for (const auto& [input, own] : statistics) own->add(cursor, input, facts);
      if (++rows >= kRowsToChooseSpellings && std::ranges::all_of(statistics, isSettled)) break;
    }
  }
  for (const auto& [input, own] : statistics) own->writeTo(inputs[input]);
}

/// Where `as_classes` has several columns, each is a class.
void nameIndicatorClasses(InputSchema& input) {
  const TableInput& declared = input.declared();
  if (declared.kind() != TableInput::CLASSES || declared.columns_size() == 1) return;
  for (int i = 0; i < input.positions_size() && declared.class_names().empty(); ++i) {
    const bool hasName = !input.column_names().empty() && !input.column_names(i).empty();
    input.add_classes(hasName ? input.column_names(i) : std::to_string(input.positions(i)));
  }
  if (input.classes_size() != input.positions_size()) {
    fail("data layer '{}' has {} columns, but {} class names", declared.layer(),
         input.positions_size(), input.classes_size());
  }
}

/// Sets a size that was left out, or checks one that was given.
void inferSize(InputSchema& input) {
  const TableInput& declared = input.declared();
  const int64_t needed = isDense(declared)
                             ? denseWidth(input)
                             : std::max(input.classes_size(), input.vocabulary_size());
  if (!input.has_size()) {
    if (needed == 0)
      fail("data layer '{}' has no size, since no row has a class", declared.layer());
    input.set_size(static_cast<int32_t>(needed));
  }
  if (isDense(declared) ? needed != input.size() : needed > input.size()) {
    fail("data layer '{}' has size {}, but its columns give {} values; leave the size out",
         declared.layer(), input.size(), needed);
  }
}

/// A schema inferred from test data matches training's only if the test data has every class and no
/// statistics are needed. Fails otherwise.
void requireAsInTraining(const InputSchema& input) {
  const bool mayLackClasses =
      needsClasses(input.declared()) && (!input.has_size() || input.classes_size() < input.size());
  const char* needed = mayLackClasses                    ? "classes"
                       : needsMoments(input.declared())  ? "means"
                       : needsScalings(input.declared()) ? "quantiles"
                       : !input.vocabulary().empty()     ? "vocabulary"
                                                         : nullptr;
  if (!needed) return;
  fail(
      "data layer '{}' needs the {} of the training data, which test data cannot show. Give the "
      "training files too, or a checkpoint that has a columns.json{}",
      input.declared().layer(), needed, mayLackClasses ? ", or names=" : "");
}

/// If a pretrained classifier's own head predicts the input, and knows all its classes by name,
/// they take the head's ids.
void adoptPretrainedClasses(const ModelConfig& model, InputSchema& input) {
  const TableInput& declared = input.declared();
  if (!needsClasses(declared) || declared.has_positive()) return;
  for (const PretrainedModel& pretrained : model.pretrained()) {
    for (const PretrainedModel::Network& network : pretrained.networks()) {
      const auto& names = network.class_names();
      const auto isKnown = [&](const std::string& name) {
        return std::ranges::count(names, name) == 1;
      };
      if (std::ranges::count(input.predicted_by(), network.output_layer()) == 0 ||
          names.size() != input.size() || !std::ranges::all_of(input.classes(), isKnown) ||
          std::ranges::equal(names, input.classes()))
        continue;
      std::vector<int64_t> counts(input.class_counts().empty() ? 0 : names.size());
      for (int id = 0; id < input.class_counts_size(); ++id)
        counts[std::ranges::find(names, input.classes(id)) - names.begin()] =
            input.class_counts(id);
      input.mutable_class_counts()->Assign(counts.begin(), counts.end());
      *input.mutable_classes() = names;
      LOG(INFO) << fmt::format("The classes of '{}' take the order of the pretrained head: {:.200}",
                               declared.layer(), fmt::to_string(fmt::join(names, ", ")));
    }
  }
}

/// Takes the config's holdout into the schema. What was inferred for the same one is kept.
void declareHoldout(const TableSource& source, TableSchema& schema) {
  if (source.held_out() <= 0) return;
  if (!source.has_holdout()) return schema.clear_holdout();
  HoldoutSchema& holdout = *schema.mutable_holdout();
  if (holdout.share() == source.held_out() &&
      MessageDifferencer::Equals(holdout.declared(), source.holdout()))
    return;
  holdout.Clear();
  holdout.set_share(source.held_out());
  *holdout.mutable_declared() = source.holdout();
}

const DataConfig& schemaSourceOf(const TrainerConfig& config) {
  return config.data_config().has_table() ? config.data_config() : config.test_data_config();
}

/// Completes the config's schema with those of the `wanted` inputs that it does not fit yet.
void inferInputs(const TableSchema& wanted, TrainerConfig& config) {
  const DataConfig& data = schemaSourceOf(config);
  TableSchema& schema = *config.mutable_table_schema();
  auto& known = *schema.mutable_inputs();
  std::vector<InputSchema> inputs;
  for (const InputSchema& input : wanted.inputs()) {
    const auto found = std::ranges::find_if(known, [&](const InputSchema& old) {
      return old.declared().layer() == input.declared().layer();
    });
    if (found != known.end() && canReuse(*found, input)) {
      *found->mutable_declared() = input.declared();
      continue;
    }
    if (found != known.end()) known.erase(found);
    inputs.push_back(input);
  }
  declareHoldout(data.table(), schema);
  if (inputs.empty()) {
    const std::vector<InputSchema> all(known.begin(), known.end());
    if (data.table().held_out() > 0) inferHoldoutTime(data, all, schema);
    return;
  }

  inferColumns(data, inputs, schema);
  inferDecimalAndSplit(data, inputs, schema);
  if (data.table().held_out() > 0) inferHoldoutTime(data, inputs, schema);
  inferStatistics(data, inputs, schema);
  for (InputSchema& input : inputs) {
    nameIndicatorClasses(input);
    adoptPretrainedClasses(config.model_config(), input);
    if (data.for_test()) requireAsInTraining(input);
    inferSize(input);
  }
  known.Add(inputs.begin(), inputs.end());
}

}  // namespace

bool readsTables(const TrainerConfig& config) {
  return config.data_config().has_table() || config.test_data_config().has_table();
}

void inferSchemaForSizes(TrainerConfig& config) {
  TableSchema wanted;
  for (const TableInput& declared : schemaSourceOf(config).table().inputs()) {
    const InputSchema input = declarationOf(declared, config.model_config());
    const bool showsSize = declared.kind() != TableInput::TOKENS && !isAlwaysHashed(input);
    if (input.has_size() || showsSize) *wanted.add_inputs() = input;
  }
  guessTargets(wanted);
  inferInputs(wanted, config);
}

void inferSchema(TrainerConfig& config) {
  ModelConfig& model = *config.mutable_model_config();
  const auto& declarations = schemaSourceOf(config).table().inputs();
  TableSchema wanted;
  for (const std::string& layer : model.input_layer_names()) {
    const auto declared = std::ranges::find(declarations, layer, &TableInput::layer);
    if (declared == declarations.end()) {
      std::vector<std::string> layers;
      for (const TableInput& input : declarations) layers.push_back(input.layer());
      fail("define_table_sources has no columns for data layer '{}', only for {}", layer, layers);
    }
    *wanted.add_inputs() = declarationOf(*declared, model);
  }
  findTargets(model, wanted);
  inferInputs(wanted, config);

  TableSchema& schema = *config.mutable_table_schema();
  findTargets(model, schema);
  for (InputSchema& input : *schema.mutable_inputs()) adoptPretrainedClasses(model, input);
  applyTargets(schema, model);
}

}  // namespace paddle
