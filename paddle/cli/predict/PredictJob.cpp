#include <glog/logging.h>

#include <cmath>

#include "paddle/cli/JobOutputs.h"
#include "paddle/cli/Jobs.h"
#include "paddle/cli/predict/Destination.h"
#include "paddle/cli/predict/Records.h"
#include "paddle/cli/predict/ShownLayers.h"
#include "paddle/data/Blocks.h"
#include "paddle/data/FileList.h"
#include "paddle/data/tables/Targets.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

void setKey(const std::string& key, DataConfig& data) {
  if (data.type() == "py2") return data.mutable_prediction()->set_key(key);
  if (!data.has_table()) fail("--key needs a table or a provider, not '{}' data", data.type());
  data.mutable_table()->set_key(key);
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
  data.clear_usage_ratio();
  if (!wanted.input.empty()) overrideInput(wanted.input, data);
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

Records recordsFor(const Session& session, const ModelConfig& wholeModel,
                   const std::vector<Shown>& shown, const Program& program) {
  const Options::Prediction& wanted = session.options().prediction;
  // Version 1 of columns.json does not say which layer predicts which label.
  TableSchema schema = session.config().table_schema();
  findTargets(wholeModel, schema);
  Records records{.isJson = wanted.isJson, .keyName = wanted.key};
  for (int i = 0; i < std::ssize(shown); ++i) {
    const TensorType type = program.plan.graph.values[program.outputs[i]].type;
    if (type.width == kVariableWidth)
      fail("layer '{}' cannot be shown, since its width depends on the batch", shown[i].layer);
    Units units = unitsOf(targetOf(schema, shown[i].layer), type);
    std::vector<std::string>& classes = units.classes;
    if (i == 0 && !wanted.classNames.empty()) {
      classes = readList(wanted.classNames);
      if (type.isDense() && std::ssize(classes) != type.width) {
        fail("{} names {} classes, but layer '{}' has size {}", wanted.classNames, classes.size(),
             shown[i].layer, type.width);
      }
    }
    const int topK = wanted.topK.value_or(shown[i].isSoftmax ? 1 : 0);
    for (Field& field : fieldsFor(i, type, topK, units)) {
      if (shown.size() > 1) field.name = shown[i].layer + "." + field.name;
      if (field.name == records.keyName) records.keyName = "key";
      records.fields.push_back(std::move(field));
    }
  }
  return records;
}

std::string linesFor(const Batch& batch, const std::vector<std::vector<HostTensor>>& slices,
                     const std::vector<Shown>& shown, const Records& records) {
  for (size_t output = 0; output < shown.size(); ++output) {
    int64_t count = 0;
    for (const std::vector<HostTensor>& slice : slices) count += samplesIn(slice[output]);
    if (count == std::ssize(batch.samples)) continue;
    fail("layer '{}' cannot be shown sample by sample: it gives {} rows for {} samples",
         shown[output].layer, count, batch.samples.size());
  }
  std::string lines;
  auto sample = batch.samples.begin();
  for (const std::vector<HostTensor>& slice : slices) {
    for (int64_t i = 0; i < samplesIn(slice.front()); ++i, ++sample)
      lines += records.line(records.keyName.empty() ? "" : keyOf(*sample), slice, i);
  }
  return lines;
}

}  // namespace

void runPredictJob(const Options& options) {
  const Options::Prediction& wanted = options.prediction;
  Destination destination(wanted.output);
  std::vector<Shown> shown;
  ModelConfig wholeModel;
  Session session(options, [&](TrainerConfig& config) {
    wholeModel = config.model_config();
    shown = adaptConfig(options, config);
  });
  requireReplaceable(destination.path(), session);
  session.setStartingValues();
  DataLoader source = session.openDataLoader(LoaderMode::kTestJob);
  MachineOptions machineOptions = session.machineOptions(Mode::kTest);
  machineOptions.outputsIds = true;
  const auto machine = session.machineFor(source, machineOptions);
  const Records records = recordsFor(session, wholeModel, shown, machine->program());

  destination.write(records.header());
  const RandomKey key = session.random()["test"];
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
