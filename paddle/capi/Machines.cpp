#include <algorithm>
#include <cmath>

#include "paddle/api/CsvEncoder.h"
#include "paddle/api/HostCall.h"
#include "paddle/api/Network.h"
#include "paddle/api/ServedTable.h"
#include "paddle/base/Text.h"
#include "paddle/capi/Handles.h"
#include "paddle/capi/Init.h"
#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/data/tables/Targets.h"
#include "paddle/machine/InferenceModel.h"
#include "paddle/parameter/Initialization.h"
#include "paddle/parameter/MergedModel.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/parameter/ValuesBackup.h"

using namespace paddle;
using namespace paddle::capi;

namespace {

constexpr RandomKey kSeed(1);

/// The parameters that machines share. They have devices of their own, since any of the machines
/// may be destroyed first.
struct SharedParameters {
  explicit SharedParameters(const ModelConfig& model)
      : parameters(makeParameters(model, *workers)) {}

  /// Returns once every machine would see the values that have been set.
  void waitForDevices() {
    for (Parameter& parameter : parameters) {
      for (const Parameter* copy : parameter.copies())
        toHost(copy->device(), copy->buffer(PARAMETER_VALUE));
    }
  }

  std::unique_ptr<Workers> workers = newWorkers();
  Parameters parameters;
};

ModelConfig predictionModel(const ModelConfig& whole, const std::vector<std::string>& layers) {
  ModelConfig model = inferenceModel(whole, layers);
  keepBestResults(model);
  return model;
}

struct Predictor {
  /// What predicts from a table's rows.
  struct ForRows {
    ForRows(const Predictor& owner, ModelConfig model)
        : encoder(model, owner.table->schema, owner.table->format),
          network(std::move(model), owner.weights->parameters, *owner.workers, {}) {}

    CsvEncoder encoder;
    Network network;
  };

  Predictor(ModelConfig model, std::shared_ptr<SharedParameters> shared,
            std::shared_ptr<const ServedTable> served = std::make_shared<ServedTable>())
      : weights(std::move(shared)),
        table(std::move(served)),
        workers(newWorkers(/*isOneOfMany=*/weights.use_count() > 1)),
        network(std::move(model), weights->parameters, *workers, {}) {}

  ForRows& forRows() {
    if (!rows) rows = std::make_unique<ForRows>(*this, predictionModel(network.model(), {}));
    return *rows;
  }

  std::shared_ptr<SharedParameters> weights;
  std::shared_ptr<const ServedTable> table;
  std::unique_ptr<Workers> workers;
  Network network;
  std::unique_ptr<ForRows> rows;
  Network* last = &network;  // The one that ran the last batch.
  uint64_t batches = 0;
};

MergedModel requireMerged(std::optional<MergedModel> merged) {
  if (merged) return std::move(*merged);
  throw CodedError(kPD_PROTOBUF_ERROR, "this is no merged model; `paddle merge_model` makes one");
}

/// `model` is the merged one, or a part of it.
Predictor* newPredictor(MergedModel& merged, const ModelConfig& model) {
  const auto weights = std::make_shared<SharedParameters>(merged.config.model_config());
  for (Parameter& parameter : weights->parameters) readValues(merged.values, parameter);
  weights->waitForDevices();
  return new Predictor(model, weights,
                       std::make_shared<ServedTable>(ServedTable::of(merged.config)));
}

void loadAll(const Checkpoint& checkpoint, SharedParameters& weights) {
  const std::vector<Parameter*> missing = checkpoint.load(weights.parameters);
  if (!missing.empty())
    fail("{} has no file for parameter '{}'", checkpoint.path().string(), missing[0]->name());
  weights.waitForDevices();
}

Predictor* newPredictor(const Checkpoint& checkpoint, const std::vector<std::string>& layers) {
  std::optional<Manifest> manifest = checkpoint.manifest();
  if (!manifest) {
    fail("{} holds no compiled config; pack it with `paddle merge_model`",
         checkpoint.path().string());
  }
  TrainerConfig& config = *manifest->mutable_config();
  if (const auto schema = checkpoint.schema()) *config.mutable_table_schema() = *schema;
  const ModelConfig model = predictionModel(config.model_config(), layers);
  const auto weights = std::make_shared<SharedParameters>(model);
  loadAll(checkpoint, *weights);
  return new Predictor(model, weights, std::make_shared<ServedTable>(ServedTable::of(config)));
}

/// A merged model begins with the length of its config, and a tar file with a name.
bool mayBeMerged(const Path& path) {
  if (!is_regular_file(path) || file_size(path) < sizeof(uint64_t)) return false;
  uint64_t configBytes = 0;
  File::open(path).read(std::span(&configBytes, 1));
  return configBytes < file_size(path);
}

/// Accepts a serialized ModelConfig or TrainerConfig.
ModelConfig parseModel(const void* bytes, int size) {
  const std::span config(static_cast<const char*>(notNull(bytes, "config")), std::max(size, 0));
  if (const auto model = parseModelConfig(config)) return *model;
  throw CodedError(kPD_PROTOBUF_ERROR, "the config is no serialized ModelConfig or TrainerConfig");
}

/// Renames the model's parameters to those at the same positions in `shared`.
ModelConfig renamedFor(ModelConfig model, const Parameters& shared) {
  if (model.parameters_size() > std::ssize(shared)) {
    fail("the config has {} parameters, but the machine to share with has {}",
         model.parameters_size(), shared.size());
  }
  std::map<std::string, std::string> names;
  for (int i = 0; i < model.parameters_size(); ++i) {
    const ParameterConfig& own = model.parameters(i);
    if (own.size() != shared[i].config().size()) {
      fail("parameter '{}' has {} values, but '{}', which it is to share, has {}", own.name(),
           own.size(), shared[i].name(), shared[i].size());
    }
    names[own.name()] = shared[i].name();
  }
  for (LayerConfig& layer : *model.mutable_layers()) {
    if (layer.has_bias_parameter_name())
      layer.set_bias_parameter_name(names[layer.bias_parameter_name()]);
    for (LayerInputConfig& input : *layer.mutable_inputs()) {
      if (input.has_input_parameter_name())
        input.set_input_parameter_name(names[input.input_parameter_name()]);
    }
  }
  for (SubModelConfig& group : *model.mutable_sub_models()) {
    for (MemoryConfig& memory : *group.mutable_memories()) {
      if (memory.has_boot_bias_parameter_name())
        memory.set_boot_bias_parameter_name(names[memory.boot_bias_parameter_name()]);
    }
  }
  return model;
}

/// `make()` returns a new Predictor. On failure the handle is null.
template <class Make>
paddle_error createMachine(paddle_gradient_machine* machine, const Make& make) {
  const HostCall call;
  return guarded([&] {
    *notNull(machine, "machine") = nullptr;
    *machine = make();
  });
}

template <class Body>
paddle_error withMachine(paddle_gradient_machine machine, const Body& body) {
  const HostCall call;
  return guarded([&] { body(deref<Predictor>(machine, "machine")); });
}

}  // namespace

paddle_error paddle_gradient_machine_create_for_inference(paddle_gradient_machine* machine,
                                                          const void* config, int size) {
  return createMachine(machine, [&] {
    const ModelConfig model = parseModel(config, size);
    return new Predictor(model, std::make_shared<SharedParameters>(model));
  });
}

paddle_error paddle_gradient_machine_create_for_inference_with_parameters(
    paddle_gradient_machine* machine, const void* merged, uint64_t size) {
  return createMachine(machine, [&] {
    const std::span bytes(static_cast<const char*>(notNull(merged, "merged")), size);
    MergedModel file = requireMerged(openMergedModel(bytes));
    return newPredictor(file, file.config.model_config());
  });
}

paddle_error paddle_gradient_machine_create_from_path(paddle_gradient_machine* machine,
                                                      const char* path, const char* layers) {
  return createMachine(machine, [&] {
    std::vector<std::string> names;
    for (const std::string_view name : split(layers ? layers : "", ',')) {
      if (!trimmed(name).empty()) names.emplace_back(trimmed(name));
    }
    const std::string bytes = mayBeMerged(notNull(path, "path")) ? readFile(path) : "";
    if (std::optional<MergedModel> file = openMergedModel(bytes))
      return newPredictor(*file, predictionModel(file->config.model_config(), names));
    return newPredictor(Checkpoint::find(path), names);
  });
}

paddle_error paddle_gradient_machine_create_shared_param(paddle_gradient_machine origin,
                                                         const void* config, int size,
                                                         paddle_gradient_machine* machine) {
  return createMachine(machine, [&] {
    const auto& first = deref<Predictor>(origin, "origin");
    if (!config) return new Predictor(first.network.model(), first.weights, first.table);
    return new Predictor(renamedFor(parseModel(config, size), first.weights->parameters),
                         first.weights);
  });
}

paddle_error paddle_gradient_machine_destroy(paddle_gradient_machine machine) {
  const HostCall call;
  return destroy<Predictor>(machine, "machine");
}

paddle_error paddle_gradient_machine_load_parameter_from_disk(paddle_gradient_machine machine,
                                                              const char* folder) {
  return withMachine(machine, [&](Predictor& own) {
    const Checkpoint checkpoint = Checkpoint::find(notNull(folder, "folder"));
    const ValuesBackup backup(own.weights->parameters);
    loadAll(checkpoint, *own.weights);
  });
}

paddle_error paddle_gradient_machine_randomize_param(paddle_gradient_machine machine) {
  return withMachine(machine, [](Predictor& own) {
    for (Parameter& parameter : own.weights->parameters)
      randomize(parameter, kSeed, *own.weights->workers);
    own.weights->waitForDevices();
  });
}

paddle_error paddle_gradient_machine_forward(paddle_gradient_machine machine,
                                             paddle_arguments inputs, paddle_arguments outputs,
                                             bool is_train) {
  return withMachine(machine, [&](Predictor& own) {
    auto& results = deref<Arguments>(outputs, "outputs");
    std::vector<InputSlot> slots;
    for (const SlotHandles& slot : deref<Arguments>(inputs, "inputs"))
      slots.push_back(slot.input(slots.size()));

    Network& network = own.network;
    own.last = &network;
    network.forward(makeFeed(network.model(), std::move(slots)),
                    is_train ? Mode::kTrain : Mode::kTest, kSeed[own.batches++]);
    results.clear();
    for (const std::string& name : network.model().output_layer_names()) {
      LayerOutput output = network.output(name);
      const InputSchema* target = targetOf(own.table->schema, name);
      if (target && target->declared().as_target()) own.table->toTableUnits(name, output);
      results.push_back(SlotHandles::of(std::move(output)));
    }
  });
}

paddle_error paddle_gradient_machine_forward_csv(paddle_gradient_machine machine, const char* text,
                                                 uint64_t size, paddle_arguments outputs) {
  return withMachine(machine, [&](Predictor& own) {
    auto& results = deref<Arguments>(outputs, "outputs");
    auto& [encoder, network] = own.forRows();
    Feed feed = makeFeed(network.model(), encoder.encode({notNull(text, "text"), size}));
    own.last = &network;
    network.forward(std::move(feed), Mode::kTest, kSeed[own.batches++]);
    Arguments made;
    for (const std::string& name : network.model().output_layer_names()) {
      LayerOutput output = network.output(name);
      const auto isFinite = [](float value) { return std::isfinite(value); };
      if (output.value && !std::ranges::all_of(output.value->values, isFinite))
        fail("layer '{}' gives a value that is not finite", name);
      own.table->toTableUnits(name, output);
      made.push_back(SlotHandles::of(std::move(output)));
    }
    results = std::move(made);
  });
}

paddle_error paddle_gradient_machine_get_class_name(paddle_gradient_machine machine, uint64_t slot,
                                                    uint64_t id, const char** name) {
  return withMachine(machine, [&](Predictor& own) {
    const ModelConfig& model = own.forRows().network.model();
    requireBelow(slot, model.output_layer_names_size(), "output");
    const auto* names = own.table->namesOf(model, model.output_layer_names(static_cast<int>(slot)));
    requireBelow(id, names ? names->size() : 0, "class");
    *notNull(name, "name") = names->Get(static_cast<int>(id)).c_str();
  });
}

paddle_error paddle_gradient_machine_get_layer_output(paddle_gradient_machine machine,
                                                      const char* layer,
                                                      paddle_arguments arguments) {
  return withMachine(machine, [&](Predictor& own) {
    deref<Arguments>(arguments, "arguments")
        .push_back(SlotHandles::of(own.last->output(notNull(layer, "layer"))));
  });
}
