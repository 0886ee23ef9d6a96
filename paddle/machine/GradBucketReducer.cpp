#include "paddle/machine/GradBucketReducer.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

// Each bucket costs a round of latency, which grows with the number of ranks.
constexpr int64_t kMinBucketSize = 1 << 16;
constexpr int64_t kMaxBuckets = 8;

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
      flags_(parameters.size() + 1),
      buckets_(1) {}

void GradBucketReducer::rebuildBuckets() {
  std::vector<int> members;
  int64_t total = 0;
  for (int i = 0; i < std::ssize(parameters_); ++i) {
    if (!isMember_[i]) continue;
    members.push_back(i);
    total += parameters_[i].size();
  }
  std::ranges::stable_sort(members, {}, [&](int i) { return finishedAfter_[i]; });

  const int64_t targetSize = std::max(kMinBucketSize, total / kMaxBuckets);
  buckets_.assign(1, {});
  readyAfter_.clear();
  for (const int i : members) {
    if (const Range filled = buckets_.back().range; filled.size() >= targetSize) {
      const int64_t readyAfter = finishedAfter_[buckets_.back().members.back().parameter];
      if (readyAfter < finishedAfter_[i]) {
        readyAfter_.push_back(readyAfter);
        buckets_.push_back({.range = {filled.end, filled.end}});
      }
    }
    Bucket& bucket = buckets_.back();
    bucket.members.push_back({i, {bucket.range.end, bucket.range.end + parameters_[i].size()}});
    bucket.range.end += parameters_[i].size();
  }
}

void GradBucketReducer::pack(const Bucket& bucket, const Gradients& gradients, float* flat,
                             Device& gpu) {
  for (const Member& member : bucket.members) {
    const OutputView own = storeIn({flat + member.range.begin, 1, member.range.size()});
    const float* part = gradients[member.parameter].dense();
    part ? gpu.run(kernel::Unary{.x = {part, 1, own.cols}, .y = own})
         : gpu.run(kernel::Fill{.value = 0, .y = own});
  }
}

bool GradBucketReducer::finish(std::span<Gradients> replicas, bool flag) {
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const auto isDense = [i](const Gradients& own) { return own[i].dense() != nullptr; };
    flags_[i] = std::ranges::any_of(replicas, isDense) ? 1 : 0;
  }
  flags_.back() = flag ? 1 : 0;
  reduceRemaining(replicas, flags_);

  bool hasNewMembers = false;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    if (flags_[i] > 0 && !isMember_[i]) isMember_[i] = hasNewMembers = true;
  }
  if (hasNewMembers) {
    rebuildBuckets();
    return finish(replicas, flag);
  }

  for (const Bucket& bucket : buckets_) {
    for (const Member& member : bucket.members) {
      for (Gradients& own : replicas) own[member.parameter].clearDense();
      replicas[0][member.parameter].setDense(reduced(member.range, replicas[0][member.parameter]));
    }
  }
  return flags_.back() > 0;
}

}  // namespace paddle
