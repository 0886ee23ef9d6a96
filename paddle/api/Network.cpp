#include "paddle/api/Network.h"

#include "paddle/base/Text.h"
#include "paddle/ops/sequence/CarriedState.h"

namespace paddle {

Network::Network(ModelConfig model, const Parameters& parameters, Workers& workers,
                 MachineOptions options, Extras extras)
    : model_(std::move(model)),
      withoutEvaluators_(model_),
      parameters_(parameters),
      workers_(workers),
      options_(std::move(options)),
      extras_(extras) {
  withoutEvaluators_.clear_evaluators();
}

Network::Compiled& Network::compiledFor(const std::vector<TensorType>& slots, Mode mode) {
  const std::tuple key(slots, mode, extras_);
  if (const auto found = compiled_.find(key); found != compiled_.end()) return found->second;

  MachineOptions options = options_;
  options.lowering.mode = mode;
  for (const LayerConfig& layer : model_.layers()) {
    if (!extras_.everyLayer && std::ranges::count(model_.output_layer_names(), layer.name()) == 0)
      continue;
    options.pinnedLayers.push_back(layer.name());
    if (layer.type() == "maxid" && layer.inputs_size() > 0)
      options.pinnedLayers.push_back(layer.inputs(0).input_layer_name());
  }
  auto machine = std::make_unique<GradientMachine>(extras_.evaluators ? model_ : withoutEvaluators_,
                                                   parameters_, slots, workers_, options);
  const auto& names = model_.input_layer_names();
  SampleValidator check{.entries = {"the batch"},
                        .slotNames = {names.begin(), names.end()},
                        .idLimits = machine->program().idLimits()};
  return compiled_[key] = {std::move(machine), std::move(check)};
}

GradientMachine& Network::machineFor(const std::vector<TensorType>& slots, Mode mode) {
  return *compiledFor(slots, mode).machine;
}

double Network::forward(Feed feed, Mode mode, RandomKey key) {
  if (fork_.hasForked() && !workers_.device().isHost())
    fail("a GPU cannot be used after a fork; make the first machine in the child");
  last_.reset();
  const Compiled& compiled = compiledFor(feed.slots, mode);
  if (feed.unchecked) compiled.check(*feed.unchecked);
  const double cost = compiled.machine->forward(feed.batch, key);
  last_ = Run{std::move(feed), mode, key, compiled.machine.get()};
  return cost;
}

Network::Run& Network::lastRun() {
  if (!last_) fail("no batch has been run forward yet, or the last one failed");
  return *last_;
}

GradientMachine& Network::lastMachine() { return *lastRun().machine; }

void Network::repeat() {
  Run& run = lastRun();
  run.machine->takeResults();
  run.machine = &machineFor(run.feed.slots, run.mode);
  run.machine->recompute(run.feed.batch, run.key);
  run.wentBackward = false;
}

bool Network::refresh() {
  const Run& run = lastRun();
  if (run.machine == &machineFor(run.feed.slots, run.mode)) return false;
  repeat();
  return true;
}

std::span<const Gradients> Network::backward() {
  if (lastRun().mode != Mode::kTrain) fail("backward needs a forward with PASS_TRAIN before it");
  if (last_->wentBackward) repeat();  // A backward pass uses up the values of the forward pass.
  last_->wentBackward = true;
  last_->machine->backward();
  return last_->machine->gradients();
}

const LayerConfig& Network::layerCalled(const std::string& name) const {
  const auto found = std::ranges::find(model_.layers(), name, &LayerConfig::name);
  if (found != model_.layers().end()) return *found;
  std::vector<std::string> names;
  for (const LayerConfig& layer : model_.layers()) names.push_back(layer.name());
  const std::string nearest = nearestWord(name, names);
  fail("there is no layer '{}'{}", name,
       nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest));
}

const PinnedLayer& Network::pinnedLayer(const std::string& name) {
  if (!lastMachine().program().pinnedLayers.contains(name) && !extras_.everyLayer) {
    extras_.everyLayer = true;
    repeat();
  }
  const auto& kept = lastMachine().program().pinnedLayers;
  const auto found = kept.find(name);
  if (found == kept.end())
    fail("layer '{}' has no value: it is inside a recurrent group, or gets no data", name);
  return found->second;
}

LayerOutput Network::output(const std::string& layer, int best) {
  const LayerConfig& config = layerCalled(layer);
  const PinnedLayer kept = pinnedLayer(layer);
  const auto read = [&](ValueId value) { return joined(lastMachine().download(value)); };
  if (config.type() == "maxid") {
    return bestColumns(read(pinnedLayer(config.inputs(0).input_layer_name()).value),
                       best > 0 ? best : std::max<int64_t>(config.beam_size(), 1));
  }
  LayerOutput output;
  HostTensor value = read(kept.value);
  (value.type.kind == TensorKind::kId ? output.ids : output.value) = std::move(value);
  if (kept.ids != kept.value) output.ids = read(kept.ids);
  if (kept.isNBestList) output.scores = resultScores(*output.ids, *output.value);
  return output;
}

bool Network::forgetState() {
  const auto carries = [](const Node& node) {
    const auto* op = node.as<CarriedState>();
    return op && op->carries();
  };
  bool hasState = false;
  for (const auto& entry : compiled_) {
    const Graph& graph = entry.second.machine->program().plan.graph;
    resetCarriedState(graph);
    hasState = hasState || std::ranges::any_of(graph.nodes, carries);
  }
  return hasState;
}

}  // namespace paddle
