#include "paddle/cluster/GpuSum.h"

#include "paddle/math/kernels/Elementwise.h"

namespace paddle {

GpuSum::GpuSum(Cluster cluster, const Plan& plan, const Parameters& parameters, GpuDevice& gpu)
    : DenseSum(plan, parameters), cluster_(cluster), gpu_(gpu), sums_(gpu) {
  gpu.joinRanks({cluster.share(),
                 [cluster](std::span<const char> own) { return cluster.allGatherBytes(own); }});
}

void GpuSum::collect(int /*worker*/, const Gradients& gradients) {
  const Bucket& bucket = buckets()[sent_++];
  if (bucket.members.empty()) return;
  float* sums = sums_.reserve(size());
  for (const Member& member : bucket.members) {
    const Sink own = storeIn({sums + member.place.begin, 1, member.place.size()});
    const float* part = gradients[member.parameter].dense();
    part ? gpu_.run(kernel::Map{.x = {part, 1, own.cols}, .y = own})
         : gpu_.run(kernel::Fill{.value = 0, .y = own});
  }
  gpu_.sumBeside(sums + bucket.place.begin, bucket.place.size());
}

void GpuSum::sendTheRest(std::span<const Gradients> threads, std::span<float> marks) {
  while (sent_ < buckets().size()) collect(0, threads[0]);
  sent_ = 0;
  gpu_.joinBeside();
  cluster_.sum(marks);
}

}  // namespace paddle
