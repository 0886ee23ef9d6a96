#pragma once

#include "paddle/graph/Plan.h"
#include "paddle/parameter/Gradient.h"

namespace paddle {

/// Bucketed all-reduce of dense gradients, overlapped with the backward pass, as in PyTorch's
/// DistributedDataParallel (Li et al., 2020). Parameters are grouped into buckets in the order in
/// which their gradients are ready. Subclasses do the communication.
///
/// A parameter joins the buckets once any rank has had a dense gradient for it, so an embedding
/// table that only has sparse gradients costs nothing here.
class GradBucketReducer {
 public:
  virtual ~GradBucketReducer() = default;

  /// For each bucket but the last, the number of backward nodes after which it is ready.
  std::span<const int64_t> readyAfter() const { return readyAfter_; }
  /// Marks that replica's next bucket as ready. It is called on the replica's own thread.
  virtual void markReady(int replica, const Gradients& gradients) = 0;

  /// Completes the all-reduce. Afterwards the first replica has the sums, and the others no dense
  /// part. `flag` travels with the last bucket: this returns whether it was true on any rank.
  bool finish(std::span<Gradients> replicas, bool flag);

 protected:
  struct Member {
    int parameter;
    Range range;  // In the flat array of all buckets.
  };
  struct Bucket {
    std::vector<Member> members;
    Range range;
  };

  GradBucketReducer(const Plan& plan, const Parameters& parameters);

  const std::vector<Bucket>& buckets() const { return buckets_; }
  int64_t size() const { return buckets_.back().range.end; }
  /// Copies the bucket's gradients to their places in `flat`, on a GPU.
  static void pack(const Bucket& bucket, const Gradients& gradients, float* flat, Device& gpu);

 private:
  /// All-reduces the buckets that are left, and `flags`.
  virtual void reduceRemaining(std::span<const Gradients> replicas, std::span<float> flags) = 0;
  /// The reduced values of `range`, where the device of `gradient` can read them.
  virtual const float* reduced(Range range, const Gradient& gradient) = 0;

  void rebuildBuckets();

  const Parameters& parameters_;
  std::vector<int64_t> finishedAfter_;  // For each parameter.
  std::vector<bool> isMember_;
  std::vector<float> flags_;  // 1 for each parameter with a dense gradient, then `finish`'s flag.
  std::vector<Bucket> buckets_;
  std::vector<int64_t> readyAfter_;
};

}  // namespace paddle
