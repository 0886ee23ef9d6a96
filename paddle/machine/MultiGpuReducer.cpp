#include "paddle/machine/MultiGpuReducer.h"

namespace paddle {

MultiGpuReducer::MultiGpuReducer(const Plan& plan, const Parameters& parameters, Workers& workers)
    : GradBucketReducer(plan, parameters), workers_(workers) {
  for (Device* gpu : workers.distinctDevices()) gpus_.push_back({DeviceArray<float>(*gpu)});
}

void MultiGpuReducer::start() {
  for (size_t i = 0; i < gpus_.size(); ++i) {
    // A pass that has failed may have left an all-reduce running.
    if (std::exchange(gpus_[i].bucketsReady, 0) > 0) workers_.distinctDevices()[i]->waitForAsync();
  }
}

void MultiGpuReducer::markReady(int replica, const Gradients& gradients) {
  PerGpu& own = gpus_[replica];
  const Bucket& bucket = buckets()[own.bucketsReady];
  pack(bucket, gradients, own.sums.reserve(size()), workers_.device(replica));
  workers_.device(replica).startAsync();

  const std::scoped_lock lock(mutex_);
  ++own.bucketsReady;
  const auto isBehind = [&](const PerGpu& other) { return other.bucketsReady < own.bucketsReady; };
  if (bucket.members.empty() || std::ranges::any_of(gpus_, isBehind)) return;
  std::vector<float*> arrays;
  for (const PerGpu& gpu : gpus_) arrays.push_back(gpu.sums.data() + bucket.range.begin);
  workers_.interconnect().allReduceAsync(arrays, bucket.range.size());
}

void MultiGpuReducer::reduceRemaining(std::span<const Gradients> replicas,
                                      std::span<float> /*flags*/) {
  for (int i = 0; i < workers_.size(); ++i) {
    workers_.device(i).beginCapture();
    while (gpus_[i].bucketsReady < buckets().size()) markReady(i, replicas[i]);
    workers_.device(i).endCapture();
  }
  for (int i = 0; i < workers_.size(); ++i) {
    workers_.device(i).waitForAsync();
    gpus_[i].bucketsReady = 0;
  }
}

void MultiGpuReducer::finishOnAllGpus(std::span<Gradients> replicas) {
  finish(replicas, false);
  for (const Bucket& bucket : buckets()) {
    for (const Member& member : bucket.members) {
      for (const PerGpu& gpu : gpus_)
        replicas[0][member.parameter].addDenseCopy(gpu.sums.data() + member.range.begin);
    }
  }
}

}  // namespace paddle
