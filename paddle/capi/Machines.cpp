#include <algorithm>

#include "paddle/api/HostCall.h"
#include "paddle/api/Network.h"
#include "paddle/capi/Handles.h"
#include "paddle/capi/Init.h"
#include "paddle/checkpoint/Checkpoint.h"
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

struct Predictor {
  Predictor(ModelConfig model, std::shared_ptr<SharedParameters> shared)
      : weights(std::move(shared)),
        workers(newWorkers(/*isOneOfMany=*/weights.use_count() > 1)),
        network(std::move(model), weights->parameters, *workers, {}) {}

  std::shared_ptr<SharedParameters> weights;
  std::unique_ptr<Workers> workers;
  Network network;
  uint64_t batches = 0;
};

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
    std::optional<MergedModel> file = openMergedModel(bytes);
    if (!file)
      throw CodedError(kPD_PROTOBUF_ERROR,
                       "this is no merged model; `paddle merge_model` makes one");

    const auto weights = std::make_shared<SharedParameters>(file->model);
    for (Parameter& parameter : weights->parameters) readValues(file->values, parameter);
    weights->waitForDevices();
    return new Predictor(file->model, weights);
  });
}

paddle_error paddle_gradient_machine_create_shared_param(paddle_gradient_machine origin,
                                                         const void* config, int size,
                                                         paddle_gradient_machine* machine) {
  return createMachine(machine, [&] {
    const auto& first = deref<Predictor>(origin, "origin");
    return new Predictor(config ? renamedFor(parseModel(config, size), first.weights->parameters)
                                : first.network.model(),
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
    const std::vector<Parameter*> missing = checkpoint.load(own.weights->parameters);
    if (!missing.empty()) {
      fail("{} has no file for parameter '{}'", checkpoint.path().string(), missing[0]->name());
    }
    own.weights->waitForDevices();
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
    network.forward(makeFeed(network.model(), std::move(slots)),
                    is_train ? Mode::kTrain : Mode::kTest, kSeed[own.batches++]);
    results.clear();
    for (const std::string& name : network.model().output_layer_names())
      results.push_back(SlotHandles::of(network.output(name)));
  });
}

paddle_error paddle_gradient_machine_get_layer_output(paddle_gradient_machine machine,
                                                      const char* layer,
                                                      paddle_arguments arguments) {
  return withMachine(machine, [&](Predictor& own) {
    deref<Arguments>(arguments, "arguments")
        .push_back(SlotHandles::of(own.network.output(notNull(layer, "layer"))));
  });
}
