#include "paddle/api/Network.h"

#include "paddle/base/Text.h"
#include "paddle/ops/sequence/CarriedState.h"

namespace paddle {
namespace {

/// Each further layer costs a compilation and another machine's memory, so beyond this many all
/// layers are pinned at once.
constexpr size_t kMaxPinnedLayers = 4;

/// While this exists, the parameters have the values in `other`, unless that is empty.
class SwappedValues {
 public:
  SwappedValues(const Parameters& parameters, const Workers& workers,
                std::vector<std::vector<float>>& other)
      : parameters_(parameters), workers_(workers), other_(other) {
    swap();
  }
  ~SwappedValues() { swap(); }
  SwappedValues(const SwappedValues&) = delete;
  SwappedValues& operator=(const SwappedValues&) = delete;

 private:
  void swap() {
    for (size_t i = 0; i < other_.size(); ++i) {
      const Parameter& parameter = parameters_[i];
      const std::vector<float> values = std::exchange(other_[i], parameter.values());
      for (const Device* device : workers_.distinctDevices()) {
        const Parameter& copy = parameter.device().isHost() ? parameter : parameter.on(*device);
        copy.device().upload(values.data(), copy.buffer(PARAMETER_VALUE),
                             values.size() * sizeof(float));
      }
    }
  }

  const Parameters& parameters_;
  const Workers& workers_;
  std::vector<std::vector<float>>& other_;
};

/// The rows of the slot that has the most.
int64_t rowsOf(const Batch& batch) {
  int64_t rows = 0;
  for (const Sample& sample : batch.samples) {
    int64_t most = 1;
    for (const HostTensor& slot : sample.block->slots)
      most = std::max(most, slot.rowsOf(sample.index).size());
    rows += most;
  }
  return rows;
}

/// An estimate, which gives every layer that many rows.
bool parametersAreSmallerThanOutputs(const ModelConfig& model, const Batch& batch) {
  const int64_t rows = rowsOf(batch);
  uint64_t parameters = 0;
  uint64_t outputs = 0;
  for (const ParameterConfig& parameter : model.parameters()) parameters += parameter.size();
  for (const LayerConfig& layer : model.layers())
    outputs += layer.type() == "data" ? 0 : layer.size() * rows;
  return parameters <= outputs;
}

}  // namespace

// A batch that has advanced the carried state cannot be recomputed.
Network::Network(ModelConfig model, const Parameters& parameters, Workers& workers,
                 MachineOptions options)
    : model_(std::move(model)),
      withoutEvaluators_(model_),
      parameters_(parameters),
      workers_(workers),
      options_(std::move(options)),
      features_{.pinsAllLayers = options_.lowering.carriesState} {
  withoutEvaluators_.clear_evaluators();
}

Network::Compiled& Network::compiledFor(const std::vector<TensorType>& slots, Mode mode) {
  const std::tuple key(slots, mode, features_);
  if (const auto found = compiled_.find(key); found != compiled_.end()) return found->second;

  MachineOptions options = options_;
  options.lowering.mode = mode;
  for (const LayerConfig& layer : model_.layers()) {
    if (!isPinned(layer.name())) continue;
    options.pinnedLayers.push_back(layer.name());
    if (layer.type() == "maxid" && layer.inputs_size() > 0)
      options.pinnedLayers.push_back(layer.inputs(0).input_layer_name());
  }
  auto machine = std::make_unique<GradientMachine>(
      features_.evaluators ? model_ : withoutEvaluators_, parameters_, slots, workers_, options);
  const auto& names = model_.input_layer_names();
  SampleValidator validator{.entries = {"the batch"},
                            .slotNames = {names.begin(), names.end()},
                            .idLimits = machine->program().idLimits()};
  return compiled_[key] = {std::move(machine), std::move(validator)};
}

GradientMachine& Network::machineFor(const std::vector<TensorType>& slots, Mode mode) {
  return *compiledFor(slots, mode).machine;
}

void Network::run(Feed feed, Mode mode, RandomKey key,
                  const std::function<void(GradientMachine&)>& step) {
  if (fork_.hasForked() && !workers_.device().isHost())
    fail("a GPU cannot be used after a fork; make the first machine in the child");
  last_.reset();
  if (expectsChanges_) prepareForParameterChanges(feed.batch);
  validate(feed, mode);
  GradientMachine& machine = machineFor(feed.slots, mode);
  step(machine);
  last_ = Run{std::move(feed), mode, key, &machine};
}

void Network::validate(Feed& feed, Mode mode) {
  if (feed.unchecked) compiledFor(feed.slots, mode).validator(*feed.unchecked);
  feed.unchecked = nullptr;
}

void Network::adopt(Feed feed, Mode mode, RandomKey key) {
  last_ = Run{.feed = std::move(feed), .mode = mode, .key = key, .isAdopted = true};
  expectsChanges_ = false;
  savedValues_.clear();
}

void Network::forward(Feed feed, Mode mode, RandomKey key) {
  const Batch batch = feed.batch;
  run(std::move(feed), mode, key, [&](GradientMachine& machine) { machine.forward(batch, key); });
  last_->results = last_->machine->takeResults();
}

std::span<const Gradients> Network::backward() {
  if (lastRun().mode != Mode::kTrain) fail("backward needs a forward with PASS_TRAIN before it");
  // A backward pass overwrites the forward pass's values.
  if (last_->hasRunBackward || !last_->machine) recompute();
  last_->hasRunBackward = true;
  last_->machine->backward();
  return last_->machine->gradients();
}

Network::Run& Network::lastRun() {
  if (!last_) fail("no batch has been run forward yet, or the last one failed");
  return *last_;
}

GradientMachine& Network::lastMachine() {
  if (!lastRun().machine) recomputeIfOutdated();
  return *last_->machine;
}

const EvalResults& Network::lastResults() {
  recomputeIfOutdated();
  return last_->results;
}

void Network::recompute() {
  Run& last = lastRun();
  last.machine = &machineFor(last.feed.slots, last.mode);
  last.machine->recompute(last.feed.batch, last.key);
  last.results = last.machine->takeResults();
  last.hasRunBackward = false;
}

/// Recomputes the last batch if its machine lacks a feature that has been asked for since.
void Network::recomputeIfOutdated() {
  const Run& last = lastRun();
  if (last.machine == &machineFor(last.feed.slots, last.mode)) return;
  const SwappedValues asInLastBatch(parameters_, workers_, savedValues_);
  recompute();
}

void Network::expectParameterChanges() {
  if (std::exchange(expectsChanges_, true) || !last_) return;
  prepareForParameterChanges(last_->feed.batch);
  if (savedValues_.empty()) recomputeIfOutdated();
}

// The first batch decides. On a GPU, a copy would make each batch wait for the device, so there it
// is made only for an adopted batch, which seldom needs one.
void Network::prepareForParameterChanges(const Batch& batch) {
  const bool mayCopy = workers_.device().isHost() || (last_ && last_->isAdopted);
  if (savedValues_.empty() && !(mayCopy && parametersAreSmallerThanOutputs(model_, batch)))
    features_.pinsAllLayers = true;
  savedValues_.resize(features_.pinsAllLayers ? 0 : parameters_.size());
  for (size_t i = 0; i < savedValues_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    savedValues_[i].resize(parameter.size());
    parameter.device().download(parameter.buffer(PARAMETER_VALUE), savedValues_[i].data(),
                                parameter.size() * sizeof(float));
  }
}

const LayerConfig& Network::findLayer(const std::string& name) const {
  const auto found = std::ranges::find(model_.layers(), name, &LayerConfig::name);
  if (found != model_.layers().end()) return *found;
  std::vector<std::string> names;
  for (const LayerConfig& layer : model_.layers()) names.push_back(layer.name());
  const std::string nearest = nearestWord(name, names);
  fail("there is no layer '{}'{}", name,
       nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest));
}

bool Network::isPinned(const std::string& name) const {
  return features_.pinsAllLayers || features_.pinnedLayers.contains(name) ||
         std::ranges::count(model_.output_layer_names(), name) > 0;
}

PinnedLayer Network::pinnedLayer(const std::string& name) {
  if (!lastRun().machine && !isPinned(name)) features_.pinnedLayers.insert(name);
  if (lastMachine().ranInParts() && std::ranges::count(model_.output_layer_names(), name) == 0) {
    fail(
        "layer '{}' has no value, since under micro_batch_size a training batch keeps only the "
        "model's outputs; run the samples through the GradientMachine's forward",
        name);
  }
  if (!lastMachine().program().pinnedLayers.contains(name)) {
    if (!isPinned(name)) features_.pinnedLayers.insert(name);
    features_.pinsAllLayers |= features_.pinnedLayers.size() > kMaxPinnedLayers;
    recomputeIfOutdated();
  }
  const auto& pinned = lastMachine().program().pinnedLayers;
  const auto found = pinned.find(name);
  if (found == pinned.end())
    fail("layer '{}' has no value: it is inside a recurrent group, or gets no data", name);
  return found->second;
}

LayerOutput Network::output(const std::string& layer, int topK) {
  const LayerConfig& config = findLayer(layer);
  const PinnedLayer pinned = pinnedLayer(layer);
  const auto read = [&](ValueId value) { return concatenate(lastMachine().download(value)); };
  if (config.type() == "maxid") {
    return topColumns(read(pinnedLayer(config.inputs(0).input_layer_name()).value),
                      topK > 0 ? topK : std::max<int64_t>(config.beam_size(), 1));
  }
  LayerOutput output;
  HostTensor value = read(pinned.value);
  (value.type.kind == TensorKind::kId ? output.ids : output.value) = std::move(value);
  if (pinned.ids != pinned.value) output.ids = read(pinned.ids);
  if (pinned.isNBestList) output.scores = resultScores(*output.ids, *output.value);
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
