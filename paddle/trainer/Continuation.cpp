#include "paddle/trainer/Continuation.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include <set>

#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/checkpoint/ResumeFile.h"
#include "paddle/data/tables/SchemaGrowth.h"
#include "paddle/data/tables/Vocabulary.h"

namespace paddle {
namespace {

/// Copies a matrix of the old shape into the top left corner of one of the new shape.
void copyIntoCorner(std::span<const float> from, const ParameterConfig& old, std::span<float> to,
                    const ParameterConfig& now) {
  for (uint64_t row = 0; row < old.dims(0); ++row)
    std::ranges::copy(from.subspan(row * old.dims(1), old.dims(1)), &to[row * now.dims(1)]);
}

}  // namespace

std::vector<const InputSchema*> columnsBehind(const ParameterConfig& parameter,
                                              const TrainerConfig& config) {
  std::vector<const InputSchema*> columns;
  for (const InputSchema& column : config.table_schema().inputs()) {
    const auto isProduct = [&](const LayerInputConfig& input) {
      return input.input_parameter_name() == parameter.name() &&
             input.input_layer_name() == column.declared().layer();
    };
    const auto hasProduct = [&](const LayerConfig& layer) {
      return std::ranges::any_of(layer.inputs(), isProduct);
    };
    if (std::ranges::any_of(config.model_config().layers(), hasProduct)) columns.push_back(&column);
  }
  return columns;
}

Continuation::Continuation(const Checkpoint& checkpoint, const TrainerConfig& config)
    : checkpoint_(checkpoint),
      config_(config),
      savedSchema_(checkpoint.schema().value_or(TableSchema())) {
  std::set<std::pair<uint64_t, uint64_t>> growths;
  for (const InputSchema& input : config.table_schema().inputs()) {
    const InputSchema* old = findInput(savedSchema_, input.declared().layer());
    if (old && old->size() < input.size()) growths.emplace(old->size(), input.size());
  }
  const Manifest manifest = checkpoint.manifest().value_or(Manifest());
  const auto& parameters = config.model_config().parameters();
  for (const ParameterConfig& old : manifest.config().model_config().parameters()) {
    const auto now = std::ranges::find(parameters, old.name(), &ParameterConfig::name);
    if (now == parameters.end() ||
        (now->size() == old.size() && std::ranges::equal(now->dims(), old.dims())))
      continue;
    const auto fits = [&](int axis) {
      return old.dims(axis) == now->dims(axis) ||
             growths.contains({old.dims(axis), now->dims(axis)});
    };
    const auto isMatrix = [](const ParameterConfig& each) {
      return each.dims_size() == 2 && each.dims(0) * each.dims(1) == each.size();
    };
    if (!isMatrix(old) || !isMatrix(*now) || !fits(0) || !fits(1)) {
      fail(
          "cannot continue from {}: parameter '{}' was {} and is now {}. It can grow only by a row "
          "or a column for each new class, category or word",
          checkpoint.path().string(), old.name(), old.dims(), now->dims());
    }
    grown_[old.name()] = old;
  }
}

void Continuation::loadGrown(Parameter& parameter) const {
  if (parameter.isSharded())
    fail(
        "parameter '{}' has grown, which it cannot while it is sharded; continue on one machine "
        "first",
        parameter.name());
  const ParameterConfig& old = grown_.at(parameter.name());
  Parameters saved;
  saved.emplace_back(old, parameter.device());
  if (!checkpoint_.load(saved).empty())
    fail("{} has no file for parameter '{}'", checkpoint_.path().string(), parameter.name());
  std::vector<float> values = parameter.values();
  copyIntoCorner(saved[0].values(), old, values, parameter.config());
  parameter.setValues(values);
}

/// The file's arrays as they would have been saved for the grown parameters. `state` is made to
/// list them.
std::string Continuation::grownArrays(UpdaterState& state, File& file,
                                      const Parameters& parameters) const {
  std::string arrays;
  for (UpdaterState::Array& array : *state.mutable_arrays()) {
    if (array.bytes() > file.bytesLeft()) fail("{} is damaged", file.path().string());
    std::string bytes(array.bytes(), '\0');
    file.read(std::span(bytes));
    if (const auto old = grown_.find(array.parameter()); old != grown_.end()) {
      const Parameter& parameter =
          *std::ranges::find(parameters, array.parameter(), &Parameter::name);
      if (array.name() == "clocks") {
        bytes.resize(parameter.rows() * sizeof(RowTimestamps));
      } else {
        if (bytes.size() != old->second.size() * sizeof(float))
          fail("{} is damaged", file.path().string());
        std::vector<float> values = parameter.values();
        if (array.name() != "value") std::ranges::fill(values, array.name() == "mask" ? 1.F : 0.F);
        copyIntoCorner({reinterpret_cast<const float*>(bytes.data()), old->second.size()},
                       old->second, values, parameter.config());
        bytes.assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
      }
      array.set_bytes(bytes.size());
    }
    arrays += bytes;
  }
  return arrays;
}

/// A new category or word starts as what it counted as before: the unknown one, or nothing.
void Continuation::initializeNewIds(Parameter& parameter) const {
  const std::vector<const InputSchema*> columns = columnsBehind(parameter.config(), config_);
  if (columns.size() != 1 || parameter.config().has_initializer() || parameter.isSharded()) return;
  const InputSchema& now = *columns[0];
  const InputSchema* old = findInput(savedSchema_, now.declared().layer());
  if (!old || parameter.rows() != now.size()) return;
  const Vocabulary vocabulary(*old);
  const int64_t width = parameter.width();
  const auto countOf = [](const InputSchema& input) {
    return std::max(input.vocabulary_size(), input.classes_size());
  };
  for (int32_t id = countOf(*old); id < countOf(now); ++id) {
    const int32_t column = now.vocabulary_columns().empty() ? 0 : now.vocabulary_columns(id);
    const int64_t before =
        now.vocabulary().empty() ? -1 : vocabulary.find(column, now.vocabulary(id));
    parameter.setValues(before < 0 ? std::vector<float>(width)
                                   : parameter.values({before * width, (before + 1) * width}),
                        id * width);
  }
}

void Continuation::resume(SgdThreadUpdater& updater, Parameters& parameters) const {
  bool isResumed = false;
  if (checkpoint_.state()) {
    const Path path = checkpoint_.path() / kResumeFile;
    const std::string packed =
        is_directory(checkpoint_.path()) ? "" : checkpoint_.read(kResumeFile);
    File file = packed.empty() ? File::open(path) : File::inMemory(path, packed);
    ResumeState state = readResumeHeader(file);
    verifyResumeArrays(file, state);
    const std::string arrays =
        grown_.empty() ? "" : grownArrays(*state.mutable_updater(), file, parameters);
    if (!arrays.empty()) file = File::inMemory(path, arrays);
    isResumed = updater.resume(state.updater(), file);
  }
  if (isResumed) updater.restart(config_.opt_config());
  LOG_IF(INFO, isResumed) << "Continuing with the optimizer's state in "
                          << checkpoint_.path().string();
  LOG_IF(WARNING, !isResumed) << checkpoint_.path().string()
                              << " has no state for this optimizer and these parameters, so "
                                 "momentum and adaptive rates start afresh";
  for (Parameter& parameter : parameters) initializeNewIds(parameter);
}

}  // namespace paddle
