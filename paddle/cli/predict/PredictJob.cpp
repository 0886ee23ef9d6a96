#include <glog/logging.h>

#include <cmath>

#include "paddle/cli/Caller.h"
#include "paddle/cli/Jobs.h"
#include "paddle/cli/OutputChecks.h"
#include "paddle/cli/predict/Destination.h"
#include "paddle/cli/predict/OutputLayers.h"
#include "paddle/cli/predict/PredictionInput.h"
#include "paddle/cli/predict/RecordFormat.h"
#include "paddle/data/Blocks.h"
#include "paddle/data/tables/Targets.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// Prunes the model to the output layers, and makes the input the config's test data.
std::vector<OutputLayer> adaptConfig(const Options& options, TrainerConfig& config) {
  const DataConfig& data = readPredictionInput(options.prediction, config);
  ModelConfig& model = *config.mutable_model_config();
  std::vector<OutputLayer> outputLayers = selectOutputLayers(options.layers, model);
  if (!canOmitInputs(data))
    *model.mutable_input_layer_names() = data.prediction().training_inputs();
  return outputLayers;
}

/// The names of the classes, if the layer is a pretrained classifier's own head.
std::vector<std::string> pretrainedClasses(const ModelConfig& model, const std::string& layer) {
  for (const PretrainedModel& pretrained : model.pretrained()) {
    for (const PretrainedModel::Network& network : pretrained.networks()) {
      if (network.output_layer() == layer && network.class_names_size() > 1)
        return {network.class_names().begin(), network.class_names().end()};
    }
  }
  return {};
}

RecordFormat recordFormatFor(const Session& session, const ModelConfig& wholeModel,
                             const std::vector<OutputLayer>& outputLayers, const Program& program) {
  const Options::Prediction& prediction = session.options().prediction;
  // Version 1 of columns.json does not say which layer predicts which label.
  TableSchema schema = session.config().table_schema();
  findTargets(wholeModel, schema);
  RecordFormat format{.isJson = prediction.isJson, .keyName = prediction.key};
  if (session.config().test_data_config().has_images()) format.keyName = "file";
  for (int i = 0; i < std::ssize(outputLayers); ++i) {
    const TensorType type = program.plan.graph.values[program.outputs[i]].type;
    if (type.width == kVariableWidth)
      fail("layer '{}' cannot be shown, since its width depends on the batch",
           outputLayers[i].layer);
    OutputUnits units = unitsOf(targetOf(schema, outputLayers[i].layer), type);
    if (const InputSchema* words = generatedWords(schema, wholeModel, outputLayers[i].layer);
        words && type.kind == TensorKind::kId && (i > 0 || prediction.classNames.empty()))
      units.words = *words;
    std::vector<std::string>& classes = units.classes;
    if (classes.empty()) classes = pretrainedClasses(wholeModel, outputLayers[i].layer);
    if (i == 0 && !prediction.classNames.empty()) {
      classes = readList(prediction.classNames);
      if (type.isDense() && std::ssize(classes) != type.width) {
        fail("{} names {} classes, but layer '{}' has size {}", prediction.classNames,
             classes.size(), outputLayers[i].layer, type.width);
      }
    }
    const int topK = prediction.topK.value_or(outputLayers[i].isSoftmax ? 1 : 0);
    for (Field& field : fieldsFor(i, type, topK, units)) {
      if (outputLayers.size() > 1) field.name = outputLayers[i].layer + "." + field.name;
      if (field.name == format.keyName) format.keyName = "key";
      format.fields.push_back(std::move(field));
    }
  }
  return format;
}

void describeToCaller(const RecordFormat& format) {
  nlohmann::json columns = nlohmann::json::array();
  nlohmann::json classes = nlohmann::json::object();
  if (!format.keyName.empty())
    columns.push_back({{"field", format.keyName}, {"names", std::vector{format.keyName}}});
  for (const Field& field : format.fields) {
    columns.push_back({{"field", field.name}, {"names", RecordFormat::columnsOf(field)}});
    if (field.content == Field::kBestClasses || field.type.kind == TensorKind::kId)
      classes[field.name] = field.units.classes;
  }
  tellCaller("columns", columns);
  tellCaller("classes", classes);
}

std::string linesFor(const Batch& batch, const std::vector<std::vector<HostTensor>>& replicas,
                     const std::vector<OutputLayer>& outputLayers, const RecordFormat& format,
                     bool readsImages) {
  for (size_t output = 0; output < outputLayers.size(); ++output) {
    int64_t count = 0;
    for (const std::vector<HostTensor>& replica : replicas) count += samplesIn(replica[output]);
    if (count == std::ssize(batch.samples)) continue;
    fail("layer '{}' cannot be shown sample by sample: it gives {} rows for {} samples",
         outputLayers[output].layer, count, batch.samples.size());
  }
  std::string lines;
  auto sample = batch.samples.begin();
  for (const std::vector<HostTensor>& replica : replicas) {
    for (int64_t i = 0; i < samplesIn(replica.front()); ++i, ++sample) {
      // The reader of images gives the number 0 to one that it cannot read.
      lines += readsImages && sample->block->numbers[sample->index] == 0
                   ? format.emptyLine(keyOf(*sample))
                   : format.line(format.keyName.empty() ? "" : keyOf(*sample), replica, i);
    }
  }
  return lines;
}

}  // namespace

void runPredictJob(const Options& options) {
  const Options::Prediction& prediction = options.prediction;
  Destination destination(prediction.output);
  std::vector<OutputLayer> outputLayers;
  ModelConfig wholeModel;
  Session session(options, [&](TrainerConfig& config) {
    wholeModel = config.model_config();
    outputLayers = adaptConfig(options, config);
  });
  requireReplaceable(destination.path(), session);
  session.initializeParameters();
  DataLoader loader = session.openDataLoader(LoaderMode::kTestJob);
  MachineOptions machineOptions = session.machineOptions(Mode::kTest);
  machineOptions.outputsIds = true;
  const auto machine = session.machineFor(loader, machineOptions);
  const RecordFormat format =
      recordFormatFor(session, wholeModel, outputLayers, machine->program());

  describeToCaller(format);
  destination.write(format.header());
  const RandomKey key = session.random()["test"];
  loader.startPass(key["order"]);
  const bool readsImages = session.config().test_data_config().has_images();
  int64_t samples = 0;
  Batch batch;
  for (int64_t number = 1; loader.next(batch); ++number) {
    if (!std::isfinite(machine->forward(batch, key[number]))) {
      fail("{} gives a value that is not finite, for one of samples {} to {} of {}",
           machine->firstNonFiniteLayer(batch, key[number]), samples + 1,
           samples + batch.samples.size(), loader.name());
    }
    destination.write(linesFor(batch, machine->outputs(), outputLayers, format, readsImages));
    samples += std::ssize(batch.samples);
  }
  LOG_IF(WARNING, samples == 0) << "There are no samples in " << loader.name();
  destination.finish();
}

}  // namespace paddle
