#include "paddle/cluster/RankLink.h"

#include "paddle/cluster/GpuSum.h"
#include "paddle/cluster/HostSum.h"

namespace paddle {
namespace {

std::vector<int> tablesToSum(const Parameters& parameters, bool sumsEveryGradient) {
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(parameters); ++i) {
    if (sumsEveryGradient || parameters[i].isSparse()) indices.push_back(i);
  }
  return indices;
}

Parcel packScores(const Scores& scores) {
  Parcel packed;
  parcel::putOne(packed, scores.cost);
  parcel::putOne(packed, scores.samples);
  for (const Tally& tally : scores.tallies) {
    parcel::put(packed, tally.sums());
    parcel::put(packed, tally.records());
  }
  return packed;
}

Scores unpackScores(const Parcel& packed) {
  parcel::Reader reader(packed);
  Scores scores{.cost = reader.takeOne<double>(), .samples = reader.takeOne<int64_t>()};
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
    dense_ = std::make_unique<HostSum>(cluster, plan, parameters, workers);
  if (route == Route::kBetweenGpus)
    dense_ = std::make_unique<GpuSum>(cluster, plan, parameters,
                                      dynamic_cast<GpuDevice&>(workers.device()));
}

Pauses RankLink::pausesOf(int worker, const Gradients& gradients) {
  if (!dense_) return {};
  return {dense_->pauses(), [this, worker, &gradients] { dense_->collect(worker, gradients); }};
}

void RankLink::sumGradients(std::span<Gradients> threads) {
  const bool anyHasRows =
      dense_ ? dense_->finish(threads, rows_.hasRowsIn(threads)) : rows_.hasTables();
  if (anyHasRows) rows_.sum(threads);
}

Scores RankLink::sumScores(const Scores& own) const {
  Scores total;
  for (const Tally& tally : own.tallies) total.tallies.push_back(tally.blank());
  for (const Parcel& packed : cluster_.allGatherBytes(packScores(own)))
    total += unpackScores(packed);
  return total;
}

}  // namespace paddle
