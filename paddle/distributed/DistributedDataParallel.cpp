#include "paddle/distributed/DistributedDataParallel.h"

#include "paddle/distributed/MpiAllReduce.h"
#include "paddle/distributed/NcclAllReduce.h"

namespace paddle {
namespace {

std::vector<int> tablesToSum(const Parameters& parameters, bool sumsEveryGradient) {
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(parameters); ++i) {
    if (sumsEveryGradient || parameters[i].isSparse()) indices.push_back(i);
  }
  return indices;
}

MessageBuffer packScores(const EvalResults& scores) {
  MessageBuffer packed;
  parcel::putOne(packed, scores.cost);
  parcel::putOne(packed, scores.samples);
  for (const MetricState& tally : scores.metricStates) {
    parcel::put(packed, tally.sums());
    parcel::put(packed, tally.records());
  }
  return packed;
}

EvalResults unpackScores(const MessageBuffer& packed) {
  parcel::Reader reader(packed);
  EvalResults scores{.cost = reader.takeOne<double>(), .samples = reader.takeOne<int64_t>()};
  while (!reader.isDone()) {
    const std::span<const double> sums = reader.take<double>();
    scores.metricStates.emplace_back(sums, reader.take<double>());
  }
  return scores;
}

void copyFromLeader(Communicator communicator, Parameter& parameter) {
  if (communicator.isSingleRank() || parameter.isSharded()) return;
  forEachChunk({0, parameter.size()}, [&](Range piece) {
    std::vector<float> values =
        toHost(parameter.device(), parameter.buffer(PARAMETER_VALUE) + piece.begin, piece.size());
    communicator.broadcast(std::span(values));
    if (!communicator.isRoot()) parameter.setValues(values, piece.begin);
  });
}

}  // namespace

DistributedDataParallel::DistributedDataParallel(Communicator communicator, const Program& program,
                                                 Parameters& parameters, Workers& workers,
                                                 Backend route)
    : communicator_(communicator),
      fetch_(communicator, program, parameters),
      rows_(communicator, parameters, tablesToSum(parameters, route != Backend::kNone), workers) {
  const Plan& plan = program.plan;
  if (plan.backwardOrder.empty()) return;
  if (route == Backend::kMpi)
    dense_ = std::make_unique<MpiAllReduce>(communicator, plan, parameters, workers);
  if (route == Backend::kNccl)
    dense_ = std::make_unique<NcclAllReduce>(communicator, plan, parameters,
                                             dynamic_cast<GpuDevice&>(workers.device()));
}

GradReadyHooks DistributedDataParallel::gradReadyHooks(int worker, const Gradients& gradients) {
  if (!dense_) return {};
  return {dense_->hooks(), [this, worker, &gradients] { dense_->collect(worker, gradients); }};
}

void DistributedDataParallel::allReduceGradients(std::span<Gradients> threads) {
  const bool anyHasRows =
      dense_ ? dense_->finish(threads, rows_.hasRowsIn(threads)) : rows_.hasTables();
  if (anyHasRows) rows_.sum(threads);
}

EvalResults DistributedDataParallel::allReduceResults(const EvalResults& own) const {
  EvalResults total;
  for (const MetricState& tally : own.metricStates) total.metricStates.push_back(tally.emptyLike());
  for (const MessageBuffer& packed : communicator_.allGatherBytes(packScores(own)))
    total += unpackScores(packed);
  return total;
}

void broadcastParameters(Communicator communicator, Parameters& parameters) {
  for (Parameter& parameter : parameters) copyFromLeader(communicator, parameter);
}

void broadcastStatistics(Communicator communicator, const ModelConfig& model,
                         Parameters& parameters) {
  for (const LayerConfig& layer : model.layers()) {
    if (!layer.type().ends_with("batch_norm")) continue;
    for (const LayerInputConfig& input : layer.inputs()) {
      const auto found =
          std::ranges::find(parameters, input.input_parameter_name(), &Parameter::name);
      if (found != parameters.end() && found->config().is_static())
        copyFromLeader(communicator, *found);
    }
  }
}

}  // namespace paddle
