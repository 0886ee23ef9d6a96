#include "paddle/distributed/GradBucketReducer.h"

namespace paddle {
namespace {

// Each bucket costs a round of latency, which grows with the number of ranks.
constexpr int64_t kSmallestBucket = 1 << 16;
constexpr int64_t kMostBuckets = 8;

/// For each parameter, how many nodes of the backward pass it takes to complete its gradient.
std::vector<int64_t> completionOrder(const Plan& plan, size_t parameterCount) {
  std::vector<int64_t> counts(parameterCount);
  int64_t done = 0;
  for (const int node : plan.backwardOrder) {
    ++done;
    for (const ValueId input : plan.graph.nodes[node].inputs) {
      const int parameter = plan.graph.values[input].parameter;
      if (parameter != ValueInfo::kNone) counts[parameter] = done;
    }
  }
  return counts;
}

}  // namespace

GradBucketReducer::GradBucketReducer(const Plan& plan, const Parameters& parameters)
    : parameters_(parameters),
      finishedAfter_(completionOrder(plan, parameters.size())),
      isMember_(parameters.size()),
      marks_(parameters.size() + 1),
      buckets_(1) {}

void GradBucketReducer::layOut() {
  std::vector<int> members;
  int64_t total = 0;
  for (int i = 0; i < std::ssize(parameters_); ++i) {
    if (!isMember_[i]) continue;
    members.push_back(i);
    total += parameters_[i].size();
  }
  std::ranges::stable_sort(members, {}, [&](int i) { return finishedAfter_[i]; });

  const int64_t enough = std::max(kSmallestBucket, total / kMostBuckets);
  buckets_.assign(1, {});
  pauses_.clear();
  for (const int i : members) {
    if (const Range filled = buckets_.back().place; filled.size() >= enough) {
      const int64_t pause = finishedAfter_[buckets_.back().members.back().parameter];
      if (pause < finishedAfter_[i]) {
        pauses_.push_back(pause);
        buckets_.push_back({.place = {filled.end, filled.end}});
      }
    }
    Bucket& bucket = buckets_.back();
    bucket.members.push_back({i, {bucket.place.end, bucket.place.end + parameters_[i].size()}});
    bucket.place.end += parameters_[i].size();
  }
}

bool GradBucketReducer::finish(std::span<Gradients> threads, bool vote) {
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const auto isDense = [i](const Gradients& own) { return own[i].dense() != nullptr; };
    marks_[i] = std::ranges::any_of(threads, isDense) ? 1 : 0;
  }
  marks_.back() = vote ? 1 : 0;
  sendTheRest(threads, marks_);

  bool hasNewMembers = false;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    if (marks_[i] > 0 && !isMember_[i]) isMember_[i] = hasNewMembers = true;
  }
  if (hasNewMembers) {
    layOut();
    return finish(threads, vote);
  }

  for (const Bucket& bucket : buckets_) {
    for (const Member& member : bucket.members) {
      for (Gradients& own : threads) own[member.parameter].clearDense();
      threads[0][member.parameter].setDense(sumsFor(member.place, threads[0][member.parameter]));
    }
  }
  return marks_.back() > 0;
}

}  // namespace paddle
