#include "paddle/data/tables/Survey.h"

#include <fmt/ranges.h>
#include <glog/logging.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <cmath>

#include "paddle/data/tables/Classes.h"
#include "paddle/data/tables/Folding.h"
#include "paddle/data/tables/Table.h"
#include "paddle/utils/Files.h"

namespace paddle {
namespace {

/// By Welford's method.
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

/// How gaps are filled, and whether numbers are scaled, may change without a new survey.
bool stillServes(const InputSchema& known, const InputSchema& input) {
  const auto selection = [](TableInput declared) {
    declared.clear_filling();
    declared.clear_standardize();
    declared.clear_first_index();
    return declared;
  };
  return known.size() == input.size() &&
         !(needsMoments(input.declared()) && known.means().empty()) &&
         google::protobuf::util::MessageDifferencer::Equivalent(selection(known.declared()),
                                                                selection(input.declared()));
}

void chooseColumns(const Layout& layout, InputSchema& input) {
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
        fail("{}: the name of column {} is not UTF-8; save the file as UTF-8", layout.path(),
             position);
      input.add_column_names(layout.header()[position]);
    }
  }
  input.set_table_width(layout.width());
  if (declared.kind() == TableInput::NUMBERS && input.positions_size() != input.size()) {
    fail("data layer '{}' has size {}, but is given {} columns of {}", declared.layer(),
         input.size(), input.positions_size(), layout.path());
  }
}

/// Does so by the first file that is not empty. False if there is none.
bool chooseColumns(const std::vector<std::string>& files, const TableSource& source,
                   std::vector<InputSchema>& inputs) {
  std::vector<std::string> names;
  for (const InputSchema& input : inputs) {
    for (const TableColumn& column : input.declared().columns()) {
      if (column.has_name()) names.push_back(column.name());
    }
  }
  for (const std::string& path : files) {
    const Layout layout(path, source, names);
    if (layout.width() == 0) continue;
    for (InputSchema& input : inputs) chooseColumns(layout, input);
    return true;
  }
  return false;
}

/// What one input's cells have shown so far.
class Findings {
 public:
  explicit Findings(const InputSchema& input)
      : size_(input.size()), moments_(needsMoments(input.declared()) ? input.positions_size() : 0) {
    if (needsClasses(input.declared())) classes_.emplace();
  }

  bool isNeeded() const { return classes_ || !moments_.empty(); }

  /// Held-out rows may add a class, but do not move a mean.
  void add(const TableCursor& cursor, size_t input) {
    if (!classes_ && (moments_.empty() || cursor.isHeldOut())) return;
    cursor.forEachCell(input, [&](size_t index, std::string_view cell) {
      if (classes_) return classes_->learn(cell, size_);
      if (const auto number = numberOrMissing(cell, cursor.decimal())) moments_[index].add(*number);
    });
  }

  void writeTo(InputSchema& input) const {
    for (const Moments& column : moments_) {
      input.add_means(column.mean);
      input.add_deviations(column.deviation());
    }
    if (!classes_) return;
    const std::vector<std::string> names = classes_->inOrder(size_);
    input.mutable_classes()->Add(names.begin(), names.end());
    LOG(INFO) << fmt::format("The {} classes of '{}': {:.200}", names.size(),
                             input.declared().layer(), fmt::to_string(fmt::join(names, ", ")));
  }

 private:
  int32_t size_;
  std::vector<Moments> moments_;
  std::optional<Classes> classes_;
};

void survey(const DataConfig& data, std::vector<InputSchema>& inputs) {
  const std::vector<std::string> files =
      data.has_files() ? readList(data.files())
                       : std::vector(data.file_entries().begin(), data.file_entries().end());
  if (!chooseColumns(files, data.table(), inputs)) {
    fail("there are no samples in {}",
         data.has_files() ? data.files() : fmt::to_string(fmt::join(files, ", ")));
  }
  std::vector<Findings> findings(inputs.begin(), inputs.end());
  if (std::ranges::none_of(findings, &Findings::isNeeded)) return;
  LOG_IF(WARNING, data.for_test())
      << "Neither a checkpoint nor training data gives the class names "
         "and scales, so they are taken from the test data";
  for (const std::string& path : files) {
    const Table table(path, data.table(), inputs);
    for (TableCursor cursor(table); cursor.next();) {
      for (size_t input = 0; input < inputs.size(); ++input) findings[input].add(cursor, input);
    }
  }
  for (size_t input = 0; input < inputs.size(); ++input) findings[input].writeTo(inputs[input]);
}

}  // namespace

bool readsTables(const TrainerConfig& config) {
  return config.data_config().has_table() || config.test_data_config().has_table();
}

void surveyTables(TrainerConfig& config) {
  const DataConfig& data =
      config.data_config().has_table() ? config.data_config() : config.test_data_config();
  auto& known = *config.mutable_table_schema()->mutable_inputs();
  std::vector<InputSchema> unknown;
  for (const std::string& layer : config.model_config().input_layer_names()) {
    const InputSchema input = declarationOf(layer, data.table(), config.model_config());
    const auto found = std::ranges::find_if(
        known, [&](const InputSchema& old) { return old.declared().layer() == layer; });
    if (found != known.end() && stillServes(*found, input)) {
      *found->mutable_declared() = input.declared();
      continue;
    }
    if (found != known.end()) known.erase(found);
    unknown.push_back(input);
  }
  if (unknown.empty()) return;
  survey(data, unknown);
  known.Add(unknown.begin(), unknown.end());
}

}  // namespace paddle
