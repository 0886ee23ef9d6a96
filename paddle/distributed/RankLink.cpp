#include "paddle/distributed/RankLink.h"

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
  for (const MetricState& tally : scores.tallies) {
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
    scores.tallies.emplace_back(sums, reader.take<double>());
  }
  return scores;
}

}  // namespace

RankLink::RankLink(Cluster cluster, const Program& program, Parameters& parameters,
                   Workers& workers, Route route)
    : cluster_(cluster),
      fetch_(cluster, program, parameters),
      rows_(cluster, parameters, tablesToSum(parameters, route != Route::kNone), workers) {
  const Plan& plan = program.plan;
  if (plan.backwardOrder.empty()) return;
  if (route == Route::kThroughHost)
    dense_ = std::make_unique<MpiAllReduce>(cluster, plan, parameters, workers);
  if (route == Route::kBetweenGpus)
    dense_ = std::make_unique<NcclAllReduce>(cluster, plan, parameters,
                                             dynamic_cast<GpuDevice&>(workers.device()));
}

GradReadyHooks RankLink::gradReadyHooks(int worker, const Gradients& gradients) {
  if (!dense_) return {};
  return {dense_->hooks(), [this, worker, &gradients] { dense_->collect(worker, gradients); }};
}

void RankLink::allReduceGradients(std::span<Gradients> threads) {
  const bool anyHasRows =
      dense_ ? dense_->finish(threads, rows_.hasRowsIn(threads)) : rows_.hasTables();
  if (anyHasRows) rows_.sum(threads);
}

EvalResults RankLink::allReduceResults(const EvalResults& own) const {
  EvalResults total;
  for (const MetricState& tally : own.tallies) total.tallies.push_back(tally.emptyLike());
  for (const MessageBuffer& packed : cluster_.allGatherBytes(packScores(own)))
    total += unpackScores(packed);
  return total;
}

}  // namespace paddle
