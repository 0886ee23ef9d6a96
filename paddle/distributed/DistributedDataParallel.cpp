#include "paddle/distributed/DistributedDataParallel.h"

#include "paddle/distributed/MpiAllReduce.h"
#include "paddle/distributed/NcclAllReduce.h"

namespace paddle {
namespace {

std::vector<int> sparseExchangeIndices(const Parameters& parameters, bool sumsEveryGradient) {
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(parameters); ++i) {
    if (sumsEveryGradient || parameters[i].isSparse()) indices.push_back(i);
  }
  return indices;
}

MessageBuffer packEvalResults(const EvalResults& results) {
  MessageBuffer packed;
  message::putOne(packed, results.cost);
  message::putOne(packed, results.samples);
  for (const MetricState& state : results.metricStates) {
    message::put(packed, state.sums());
    message::put(packed, state.records());
  }
  return packed;
}

EvalResults unpackEvalResults(const MessageBuffer& packed) {
  message::Reader reader(packed);
  EvalResults results{.cost = reader.takeOne<double>(), .samples = reader.takeOne<int64_t>()};
  while (!reader.isDone()) {
    const std::span<const double> sums = reader.take<double>();
    results.metricStates.emplace_back(sums, reader.take<double>());
  }
  return results;
}

void broadcastFromRoot(Communicator communicator, Parameter& parameter) {
  if (communicator.isSingleRank() || parameter.isSharded()) return;
  forEachChunk({0, parameter.size()}, [&](Range chunk) {
    std::vector<float> values = parameter.values(chunk);
    communicator.broadcast(std::span(values));
    if (!communicator.isRoot()) parameter.setValues(values, chunk.begin);
  });
}

}  // namespace

DistributedDataParallel::DistributedDataParallel(Communicator communicator, const Program& program,
                                                 Parameters& parameters, Workers& workers,
                                                 Backend backend)
    : communicator_(communicator),
      fetch_(communicator, program, parameters),
      sparse_(communicator, parameters,
              sparseExchangeIndices(parameters, backend != Backend::kNone), workers) {
  const Plan& plan = program.plan;
  if (plan.backwardOrder.empty()) return;
  if (backend == Backend::kMpi)
    dense_ = std::make_unique<MpiAllReduce>(communicator, plan, parameters, workers);
  if (backend == Backend::kNccl)
    dense_ = std::make_unique<NcclAllReduce>(communicator, plan, parameters,
                                             dynamic_cast<GpuDevice&>(workers.device()));
}

GradReadyHooks DistributedDataParallel::gradReadyHooks(int replica, const Gradients& gradients) {
  if (!dense_) return {};
  return {dense_->readyAfter(),
          [this, replica, &gradients] { dense_->markReady(replica, gradients); }};
}

void DistributedDataParallel::allReduceGradients(std::span<Gradients> replicas) {
  const bool anyHasRows =
      dense_ ? dense_->finish(replicas, sparse_.hasRowsIn(replicas)) : sparse_.hasParameters();
  if (anyHasRows) sparse_.run(replicas);
}

EvalResults DistributedDataParallel::allReduceResults(const EvalResults& own) const {
  EvalResults total;
  for (const MetricState& state : own.metricStates) total.metricStates.push_back(state.emptyLike());
  for (const MessageBuffer& packed : communicator_.allGatherBytes(packEvalResults(own)))
    total += unpackEvalResults(packed);
  return total;
}

void broadcastParameters(Communicator communicator, Parameters& parameters) {
  for (Parameter& parameter : parameters) broadcastFromRoot(communicator, parameter);
}

void broadcastStatistics(Communicator communicator, const ModelConfig& model,
                         Parameters& parameters) {
  for (const LayerConfig& layer : model.layers()) {
    if (!layer.type().ends_with("batch_norm")) continue;
    for (const LayerInputConfig& input : layer.inputs()) {
      const auto found =
          std::ranges::find(parameters, input.input_parameter_name(), &Parameter::name);
      if (found != parameters.end() && found->config().is_static())
        broadcastFromRoot(communicator, *found);
    }
  }
}

}  // namespace paddle
