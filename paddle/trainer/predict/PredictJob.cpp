#include <glog/logging.h>

#include <cmath>

#include "paddle/data/Keys.h"
#include "paddle/math/ColumnViews.h"
#include "paddle/trainer/Jobs.h"
#include "paddle/trainer/StartingPoint.h"
#include "paddle/trainer/predict/Destination.h"
#include "paddle/trainer/predict/Records.h"
#include "paddle/trainer/predict/ShownLayers.h"
#include "paddle/utils/Text.h"

namespace paddle {
namespace {

void setInput(const std::string& input, DataConfig& data) {
  data.clear_files();
  data.clear_file_entries();
  data.clear_usage_ratio();
  input.ends_with(".list") ? data.set_files(input) : data.add_file_entries(input);
  if (data.has_table()) data.mutable_table()->clear_held_out();
}

void setKey(const std::string& key, DataConfig& data) {
  if (data.type() == "py2") return data.mutable_prediction()->set_key(key);
  if (!data.has_table()) fail("--key needs a table or a provider, not '{}' data", data.type());
  const std::optional<int32_t> position = parsed<int32_t>(key);
  TableColumn& column = *data.mutable_table()->mutable_key();
  position ? column.set_position(*position) : column.set_name(key);
}

/// Leaves the layers to show, and makes the input the test source.
std::vector<Shown> adaptConfig(const Options& options, TrainerConfig& config) {
  const Options::Prediction& wanted = options.prediction;
  if (!config.has_test_data_config() && (!config.has_data_config() || wanted.input.empty())) {
    fail("the config has no test data{}", config.has_data_config()
                                              ? "; give --input=FILE"
                                              : " or training data, to show how input is read");
  }
  if (!config.has_test_data_config()) *config.mutable_test_data_config() = config.data_config();
  DataConfig& data = *config.mutable_test_data_config();
  data.set_for_test(true);
  if (!wanted.input.empty()) setInput(wanted.input, data);
  if (!wanted.key.empty()) setKey(wanted.key, data);
  if (data.has_table()) data.mutable_table()->clear_cache();

  ModelConfig& model = *config.mutable_model_config();
  auto& trainingInputs = *data.mutable_prediction()->mutable_training_inputs();
  trainingInputs = model.input_layer_names();
  std::vector<Shown> shown = keepShownLayers(options.layers, model);
  // The other formats have all their slots in each sample.
  if (!data.has_table() && data.type() != "py2")
    *model.mutable_input_layer_names() = trainingInputs;
  return shown;
}

std::vector<std::string> savedClasses(const TableSchema& schema, const std::string& labelLayer) {
  for (const InputSchema& input : schema.inputs()) {
    if (input.declared().layer() == labelLayer)
      return {input.classes().begin(), input.classes().end()};
  }
  return {};
}

Records recordsFor(const Experiment& experiment, const std::vector<Shown>& shown,
                   const Program& program) {
  const Options::Prediction& wanted = experiment.options().prediction;
  Records records{.isJson = wanted.isJson, .keyName = wanted.key};
  for (int i = 0; i < std::ssize(shown); ++i) {
    const Type type = program.plan.graph.values[program.outputs[i]].type;
    if (type.width == kVariableWidth)
      fail("layer '{}' cannot be shown, since its width depends on the batch", shown[i].layer);
    auto classes = savedClasses(experiment.config().table_schema(), shown[i].labelLayer);
    if (i == 0 && !wanted.classNames.empty()) {
      classes = readList(wanted.classNames);
      if (type.isDense() && std::ssize(classes) != type.width) {
        fail("{} names {} classes, but layer '{}' has size {}", wanted.classNames, classes.size(),
             shown[i].layer, type.width);
      }
    }
    const int topK = wanted.topK.value_or(shown[i].isSoftmax ? 1 : 0);
    for (Field& field : fieldsFor(i, type, topK, classes)) {
      if (shown.size() > 1) field.name = shown[i].layer + "." + field.name;
      if (field.name == records.keyName) records.keyName = "key";
      records.fields.push_back(std::move(field));
    }
  }
  return records;
}

std::string linesFor(const Batch& batch, const std::vector<std::vector<Column>>& slices,
                     const std::vector<Shown>& shown, const Records& records) {
  for (size_t output = 0; output < shown.size(); ++output) {
    int64_t count = 0;
    for (const std::vector<Column>& slice : slices) count += samplesIn(slice[output]);
    if (count == std::ssize(batch.samples)) continue;
    fail("layer '{}' cannot be shown sample by sample: it gives {} rows for {} samples",
         shown[output].layer, count, batch.samples.size());
  }
  std::string lines;
  auto sample = batch.samples.begin();
  for (const std::vector<Column>& slice : slices) {
    for (int64_t i = 0; i < samplesIn(slice.front()); ++i, ++sample)
      lines += records.line(records.keyName.empty() ? "" : keyOf(*sample), slice, i);
  }
  return lines;
}

}  // namespace

void runPredictJob(const Options& options) {
  const Options::Prediction& wanted = options.prediction;
  if (std::error_code absent; std::filesystem::equivalent(wanted.input, wanted.output, absent))
    fail("--output={} would replace the input", wanted.output);
  Destination destination(wanted.output);
  std::vector<Shown> shown;
  Experiment experiment(withNewestCheckpoint(options),
                        [&](TrainerConfig& config) { shown = adaptConfig(options, config); });
  experiment.loadParameters(experiment.options().initModelPath);
  Source source = experiment.openSource(Purpose::kTestJob);
  MachineOptions machineOptions = experiment.machineOptions(Mode::kTest);
  machineOptions.outputsIds = true;
  const auto machine = experiment.machineFor(source, machineOptions);
  const Records records = recordsFor(experiment, shown, machine->program());

  destination.write(records.header());
  const RandomKey key = experiment.random()["test"];
  source.startPass(key["order"]);
  int64_t samples = 0;
  Batch batch;
  for (int64_t number = 1; source.next(batch); ++number) {
    if (!std::isfinite(machine->forward(batch, key[number]))) {
      fail("{} gives a value that is not finite, for one of samples {} to {} of {}",
           machine->firstNonFiniteLayer(batch, key[number]), samples + 1,
           samples + batch.samples.size(), source.name());
    }
    destination.write(linesFor(batch, machine->outputs(), shown, records));
    samples += std::ssize(batch.samples);
  }
  LOG_IF(WARNING, samples == 0) << "There are no samples in " << source.name();
  destination.finish();
}

}  // namespace paddle
