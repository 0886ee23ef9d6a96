#pragma once

#include "paddle/graph/Plan.h"
#include "paddle/parameter/Gradient.h"

namespace paddle {

/// Adds up the ranks' dense gradients. They are cut into buckets, in the order in which the
/// backward pass finishes them, and each bucket is sent while that pass goes on. Subclasses do the
/// sending.
///
/// A parameter joins the buckets once any rank has had a dense gradient for it. A table that only
/// ever has terms thus costs nothing here.
class GradBucketReducer {
 public:
  virtual ~GradBucketReducer() = default;

  /// After how many nodes of the backward pass each bucket but the last is complete.
  std::span<const int64_t> hooks() const { return pauses_; }
  /// Called by each worker's own thread, for one bucket after the other.
  virtual void collect(int worker, const Gradients& gradients) = 0;

  /// Afterwards the first thread has the sum, and the others no dense part. A vote travels with
  /// the last bucket: this returns whether any rank's was true.
  bool finish(std::span<Gradients> threads, bool vote);

 protected:
  struct Member {
    int parameter;
    Range place;  // Among all buckets' numbers.
  };
  struct Bucket {
    std::vector<Member> members;
    Range place;
  };

  GradBucketReducer(const Plan& plan, const Parameters& parameters);

  const std::vector<Bucket>& buckets() const { return buckets_; }
  int64_t size() const { return buckets_.back().place.end; }

 private:
  /// Collects and sends the buckets that are left, and sums the marks too.
  virtual void sendTheRest(std::span<const Gradients> threads, std::span<float> marks) = 0;
  /// Where that gradient's device can read those sums.
  virtual const float* sumsFor(Range place, const Gradient& gradient) = 0;

  void layOut();

  const Parameters& parameters_;
  std::vector<int64_t> finishedAfter_;  // For each parameter.
  std::vector<bool> isMember_;
  std::vector<float> marks_;  // 1 for each parameter that has a dense gradient, and then the vote.
  std::vector<Bucket> buckets_;
  std::vector<int64_t> pauses_;
};

}  // namespace paddle
