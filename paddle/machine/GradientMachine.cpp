#include "paddle/machine/GradientMachine.h"

#include <glog/logging.h>

#include <cmath>
#include <set>

#include "paddle/layers/Lowering.h"

namespace paddle {
namespace {

const SourceLocation* firstReader(const Graph& graph, size_t parameter) {
  for (const Node& node : graph.nodes) {
    for (const ValueId input : node.inputs) {
      if (graph.values[input].parameter == static_cast<int>(parameter)) return &node.location;
    }
  }
  return nullptr;
}

/// The parameters that serve only as biases of layers that read a few classes at a time.
std::set<std::string> biasesOfSampledClasses(const ModelConfig& model) {
  const auto samplesClasses = [](const LayerConfig& layer) {
    return layer.type() == "hsigmoid" || layer.type() == "nce" ||
           (layer.type() == "selective_fc" && layer.has_selected_colums());
  };
  std::set<std::string> names;
  for (const LayerConfig& layer : model.layers()) {
    if (samplesClasses(layer)) names.insert(layer.bias_parameter_name());
  }
  for (const LayerConfig& layer : model.layers()) {
    if (!samplesClasses(layer)) names.erase(layer.bias_parameter_name());
    for (const LayerInputConfig& input : layer.inputs()) names.erase(input.input_parameter_name());
  }
  return names;
}

/// The parameters that hold the filters of convolutions.
std::set<std::string> filtersOf(const ModelConfig& model) {
  std::set<std::string> names;
  for (const LayerConfig& layer : model.layers()) {
    for (const LayerInputConfig& input : layer.inputs()) {
      if (input.has_conv_conf() || input.proj_conf().has_conv_conf())
        names.insert(input.input_parameter_name());
    }
  }
  return names;
}

MicroBatch wholeOf(const Batch& batch) { return {.samples = {0, std::ssize(batch.samples)}}; }

/// Cuts a batch into parts whose samples weigh at most `limit`. A heavier sample runs alone.
std::vector<MicroBatch> microBatches(const Batch& batch, int64_t limit) {
  std::vector<MicroBatch> parts{wholeOf(batch)};
  int64_t weight = 0;
  for (int64_t i = 0; limit > 0 && i < std::ssize(batch.samples); ++i) {
    weight += batch.samples[i].weight;
    if (weight <= limit || i == 0) continue;
    parts.back().samples.end = i;
    parts.back().isLast = false;
    parts.push_back({.samples = {i, std::ssize(batch.samples)}, .isFirst = false});
    weight = batch.samples[i].weight;
  }
  return parts;
}

}  // namespace

Parameters makeParameters(const ModelConfig& model, const Workers& workers,
                          const std::map<std::string, Partition>& shards) {
  std::map<std::string, const LayerConfig*> firstReaders;
  for (const LayerConfig& layer : model.layers()) {
    for (const LayerInputConfig& input : layer.inputs())
      firstReaders.emplace(input.input_parameter_name(), &layer);
    firstReaders.emplace(layer.bias_parameter_name(), &layer);
  }
  const std::set<std::string> classBiases = biasesOfSampledClasses(model);
  const std::set<std::string> filters = filtersOf(model);
  Parameters parameters;
  for (ParameterConfig config : model.parameters()) {
    if (filters.contains(config.name())) config.set_is_filter(true);
    const LayerConfig* layer = firstReaders[config.name()];
    const auto shard = shards.find(config.name());
    try {
      parameters.emplace_back(config,
                              layer && runsOnHost(*layer) ? workers.host() : workers.device(),
                              shard == shards.end() ? Partition{} : shard->second);
    } catch (const Error& error) {
      if (!layer) throw;
      fail("{}: {}", SourceLocation{"layer", layer->name(), layer->source_line()}.describe(),
           error.what());
    }
    Parameter& parameter = parameters.back();
    for (Device* other : std::span(workers.distinctDevices()).subspan(1)) {
      if (!parameter.device().isHost()) parameter.addCopy(*other);
    }
    if (classBiases.contains(config.name())) parameter.viewAsColumn();
  }
  return parameters;
}

GradientMachine::GradientMachine(const ModelConfig& model, const Parameters& parameters,
                                 std::span<const TensorType> slots, Workers& workers,
                                 const MachineOptions& options)
    : model_(model),
      parameters_(parameters),
      workers_(workers),
      options_(options),
      program_(Program::compile(model, parameters, slots, options)) {
  for (int worker = 0; worker < workers.size(); ++worker) {
    replicas_.push_back(std::make_unique<Replica>(program_, parameters, workers.device(worker),
                                                  workers.host(worker)));
    gradients_.push_back(gradientsFor(parameters, workers.device(worker), &workers.host(worker)));
    gemmWorkspaces_.emplace_back(workers.device(worker));
  }
  if (options.optimize && workers.device().isHost()) setGemmReplicas(workers.size());
  const auto isOnHost = [](const Parameter& parameter) { return parameter.device().isHost(); };
  if (workers.size() > 1 && std::ssize(workers.distinctDevices()) == workers.size() &&
      std::ranges::none_of(parameters, isOnHost))
    reducer_ = std::make_unique<MultiGpuReducer>(program_.plan, parameters, workers);
}

void GradientMachine::setPeers(std::unique_ptr<MachinePeers> peers) {
  peers_ = std::move(peers);
  reducer_ = nullptr;
  setGemmReplicas(1);  // The all-reduce needs dense gradients during the backward pass.
}

void GradientMachine::setGemmReplicas(int count) {
  for (Gradients& gradients : gradients_) {
    for (Gradient& gradient : gradients) gradient.setGemmReplicas(count);
  }
}

double GradientMachine::forward(const Batch& batch, RandomKey key) {
  recompute(batch, key);
  applySideEffects();
  return takeCost();
}

double GradientMachine::forwardInParts(const Batch& batch, RandomKey key) {
  runInParts(batch, key, false);
  return takeCost();
}

void GradientMachine::forwardBackward(const Batch& batch, RandomKey key) {
  runInParts(batch, key, true);
  runDeferredGemms();
}

void GradientMachine::recompute(const Batch& batch, RandomKey key) {
  startBatch(batch);
  run(batch, wholeOf(batch), key, false);
}

void GradientMachine::backward() {
  workers_.run([&](Device&, Partition partition) {
    replicas_[partition.index]->backward(gradients_[partition.index]);
  });
  runDeferredGemms();
}

void GradientMachine::startBatch(const Batch& batch) {
  if (peers_) peers_->fetchRows(batch);
  if (reducer_) reducer_->start();
  ranInParts_ = false;
  keptOutputs_.clear();
}

void GradientMachine::runInParts(const Batch& batch, RandomKey key, bool withBackward) {
  startBatch(batch);
  for (const MicroBatch& part : microBatches(batch, options_.microBatchSize)) {
    run(batch, part, key, withBackward);
    applySideEffects();
    ranInParts_ |= !part.isLast;
    if (ranInParts_) keepOutputs();
  }
}

// Gradients leave a replica only in the last part, so ranks may differ in their numbers of parts.
void GradientMachine::run(const Batch& batch, MicroBatch part, RandomKey key, bool withBackward) {
  workers_.run([&](Device&, Partition partition) {
    MicroBatch own = part;
    own.samples = partition.of(part.samples);
    replicas_[partition.index]->run(
        batch, own, key, withBackward ? &gradients_[partition.index] : nullptr,
        part.isLast ? gradReadyHooks(partition.index) : GradReadyHooks{});
  });
  if (!part.isLast) return;
  if (peers_ && withBackward) peers_->allReduceGradients(gradients_);
  if (reducer_ && withBackward) reducer_->finishOnAllGpus(gradients_);
  results_.samples += batch.size;
}

void GradientMachine::keepOutputs() {
  std::set<ValueId> values;
  for (const auto& [name, pinned] : program_.pinnedLayers) {
    if (std::ranges::count(model_.output_layer_names(), name) > 0)
      values.insert({pinned.value, pinned.ids});
  }
  for (const ValueId value : values)
    std::ranges::move(downloadFromReplicas(value), std::back_inserter(keptOutputs_[value]));
}

GradReadyHooks GradientMachine::gradReadyHooks(int worker) {
  if (peers_) return peers_->gradReadyHooks(worker, gradients_[worker]);
  if (!reducer_) return {};
  return {reducer_->readyAfter(),
          [this, worker] { reducer_->markReady(worker, gradients_[worker]); }};
}

void GradientMachine::runDeferredGemms() {
  gemms_.clear();
  gemmParts_.clear();
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const int64_t first = std::ssize(gemmParts_);
    for (const Gradients& replica : gradients_) replica[i].listDeferred(gemmParts_);
    if (std::ssize(gemmParts_) > first)
      gemms_.push_back({i, {first, std::ssize(gemmParts_)}, gradients_[0][i].denseOutput()});
  }
  if (gemms_.empty()) return;

  workers_.run([&](Device& device, Partition worker) {
    Profile* profile = profiles_.empty() ? nullptr : &profiles_[worker.index];
    for (const auto& [parameter, parts, dw] : gemms_) {
      const Profile::Span span(profile, Profile::Phase::kBackward,
                               profile ? firstReader(program_.plan.graph, parameter) : nullptr);
      weightGradientGemm(std::span(gemmParts_).subspan(parts.begin, parts.size()),
                         worker.of(dw.rows), dw, device, &gemmWorkspaces_[worker.index]);
    }
  });
}

void GradientMachine::applySideEffects() const {
  std::vector<MovingAverages*> averages;
  for (const auto& replica : replicas_) {
    replica->write();
    if (replica->movingAverages().isPending()) averages.push_back(&replica->movingAverages());
  }
  if (!averages.empty()) MovingAverages::apply(averages, parameters_, workers_);
}

double GradientMachine::takeCost() {
  double cost = 0;
  for (const auto& replica : replicas_) cost += replica->takeCost();
  results_.cost += cost;
  return cost;
}

std::vector<std::vector<HostTensor>> GradientMachine::outputs() const {
  CHECK(!ranInParts_);
  std::vector<std::vector<HostTensor>> outputs;
  for (const auto& replica : replicas_) {
    if (replica->isEmpty()) continue;
    std::vector<HostTensor>& columns = outputs.emplace_back();
    for (const ValueId output : program_.outputs) columns.push_back(replica->download(output));
  }
  return outputs;
}

std::vector<HostTensor> GradientMachine::download(ValueId value) const {
  if (!ranInParts_) return downloadFromReplicas(value);
  const auto kept = keptOutputs_.find(value);
  CHECK(kept != keptOutputs_.end()) << "micro-batches keep only the outputs";
  return kept->second;
}

std::vector<HostTensor> GradientMachine::downloadFromReplicas(ValueId value) const {
  std::vector<HostTensor> parts;
  for (const auto& replica : replicas_) {
    if (!replica->isEmpty()) parts.push_back(replica->download(value));
  }
  return parts;
}

EvalResults GradientMachine::takeResults() {
  takeCost();
  EvalResults results = std::exchange(results_, {});
  results.metricStates.resize(program_.evaluators.size());
  for (const auto& replica : replicas_) {
    for (size_t i = 0; i < results.metricStates.size(); ++i)
      results.metricStates[i] += replica->takeMetricState(i);
  }
  if (peers_) return peers_->allReduceResults(results);
  return results;
}

std::string GradientMachine::report(const EvalResults& results) const {
  std::string text;
  for (size_t i = 0; i < program_.evaluators.size(); ++i) {
    const std::string own = program_.evaluators[i]->report(results.metricStates.at(i));
    if (!own.empty()) text += own + " ";
  }
  return text;
}

void GradientMachine::setProfiles(std::span<Profile> profiles) {
  profiles_ = profiles;
  for (size_t i = 0; i < replicas_.size(); ++i)
    replicas_[i]->setProfile(profiles.empty() ? nullptr : &profiles[i]);
}

std::unique_ptr<GradientMachine> GradientMachine::unoptimizedRun(const Batch& batch,
                                                                 MicroBatch part,
                                                                 RandomKey key) const {
  const MachineOptions options{
      .lowering = {.mode = options_.lowering.mode, .placesLayers = options_.lowering.placesLayers},
      .optimize = false};
  auto plain =
      std::make_unique<GradientMachine>(model_, parameters_, program_.slots, workers_, options);
  plain->run(batch, part, key, false);
  std::erase_if(plain->replicas_, [](const auto& replica) { return replica->isEmpty(); });
  return plain;
}

std::string GradientMachine::firstNonFiniteLayer(const Batch& batch, RandomKey key) const {
  const auto isFinite = [](float x) { return std::isfinite(x); };
  for (const MicroBatch& part : microBatches(batch, options_.microBatchSize)) {
    const auto plain = unoptimizedRun(batch, part, key);
    for (const Node& node : plain->program_.plan.graph.nodes) {
      for (const auto& replica : plain->replicas_) {
        for (const ValueId output : node.outputs) {
          if (!std::ranges::all_of(replica->download(output).values, isFinite))
            return node.location.describe();
        }
      }
    }
  }
  return "";
}

std::vector<std::string> GradientMachine::inexactGradients(const Batch& batch,
                                                           RandomKey key) const {
  const auto plain = unoptimizedRun(batch, wholeOf(batch), key);
  std::set<const Node*> inexact;
  for (const auto& replica : plain->replicas_) {
    for (const Node* node : replica->inexactNodes()) inexact.insert(node);
  }

  const Graph& graph = plain->program_.plan.graph;
  std::vector<const Node*> causes(graph.values.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const Node* cause = inexact.contains(&*node) ? &*node : nullptr;
    for (const ValueId output : node->outputs) cause = cause ? cause : causes[output];
    for (const ValueId input : node->inputs) causes[input] = cause ? cause : causes[input];
  }
  std::vector<std::string> layers(parameters_.size());
  for (size_t id = 0; id < causes.size(); ++id) {
    const int parameter = graph.values[id].parameter;
    if (parameter != ValueInfo::kNone && causes[id])
      layers[parameter] = causes[id]->location.describe();
  }
  return layers;
}

}  // namespace paddle
