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

void NcclAllReduce::collect(int /*worker*/, const Gradients& gradients) {
  const Bucket& bucket = buckets()[sent_++];
  if (bucket.members.empty()) return;
  float* sums = sums_.reserve(size());
  for (const Member& member : bucket.members) {
    const OutputView own = storeIn({sums + member.place.begin, 1, member.place.size()});
    const float* part = gradients[member.parameter].dense();
    part ? gpu_.run(kernel::Map{.x = {part, 1, own.cols}, .y = own})
         : gpu_.run(kernel::Fill{.value = 0, .y = own});
  }
  gpu_.allReduceAsync(sums + bucket.place.begin, bucket.place.size());
}

void NcclAllReduce::sendTheRest(std::span<const Gradients> threads, std::span<float> marks) {
  while (sent_ < buckets().size()) collect(0, threads[0]);
  sent_ = 0;
  gpu_.waitForAsync();
  communicator_.allReduce(marks);
}

}  // namespace paddle
