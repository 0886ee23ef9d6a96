#include "paddle/distributed/NcclAllReduce.h"

namespace paddle {

NcclAllReduce::NcclAllReduce(Communicator communicator, const Plan& plan,
                             const Parameters& parameters, GpuDevice& gpu)
    : GradBucketReducer(plan, parameters), communicator_(communicator), gpu_(gpu), sums_(gpu) {
  gpu.joinRanks({communicator.partition(), [communicator](std::span<const char> own) {
                   return communicator.allGatherBytes(own);
                 }});
}

void NcclAllReduce::markReady(int /*replica*/, const Gradients& gradients) {
  const Bucket& bucket = buckets()[sent_++];
  if (bucket.members.empty()) return;
  float* sums = sums_.reserve(size());
  pack(bucket, gradients, sums, gpu_);
  gpu_.allReduceAsync(sums + bucket.range.begin, bucket.range.size());
}

void NcclAllReduce::reduceRemaining(std::span<const Gradients> replicas, std::span<float> flags) {
  gpu_.beginCapture();
  while (sent_ < buckets().size()) markReady(0, replicas[0]);
  gpu_.endCapture();
  sent_ = 0;
  gpu_.waitForAsync();
  communicator_.allReduce(flags);
}

}  // namespace paddle
