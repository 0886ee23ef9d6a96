#include "paddle/distributed/NcclAllReduce.h"

#include "paddle/kernels/Elementwise.h"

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
  for (const Member& member : bucket.members) {
    const OutputView own = storeIn({sums + member.range.begin, 1, member.range.size()});
    const float* part = gradients[member.parameter].dense();
    part ? gpu_.run(kernel::Unary{.x = {part, 1, own.cols}, .y = own})
         : gpu_.run(kernel::Fill{.value = 0, .y = own});
  }
  gpu_.allReduceAsync(sums + bucket.range.begin, bucket.range.size());
}

void NcclAllReduce::reduceRemaining(std::span<const Gradients> replicas, std::span<float> flags) {
  while (sent_ < buckets().size()) markReady(0, replicas[0]);
  sent_ = 0;
  gpu_.waitForAsync();
  communicator_.allReduce(flags);
}

}  // namespace paddle
