#include "paddle/distributed/MpiAllReduce.h"

#include "paddle/base/SignalsBlocked.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {

MpiAllReduce::MpiAllReduce(Communicator communicator, const Plan& plan,
                           const Parameters& parameters, Workers& workers)
    : GradBucketReducer(plan, parameters),
      communicator_(communicator),
      workers_(workers),
      hosts_(workers.size() + 1),
      uploads_(workers.device()),
      contributions_(workers.size(),
                     Contribution{.parts = std::vector<const float*>(parameters.size())}),
      sender_(
          threadWithoutSignals([this](const std::stop_token& stop) { sendReadyBuckets(stop); })) {}

void MpiAllReduce::markReady(int replica, const Gradients& gradients) {
  Contribution& own = contributions_[replica];
  for (const Member& member : buckets()[own.buckets].members) {
    const Gradient& gradient = gradients[member.parameter];
    const float* part = gradient.dense();
    if (part && !gradient.device().isHost()) {
      own.downloads.resize(size());
      float* copy = &own.downloads[member.range.begin];
      gradient.device().download(part, copy, member.range.size() * sizeof(float));
      part = copy;
    }
    own.parts[member.parameter] = part;
  }
  const std::scoped_lock lock(mutex_);
  if (++own.buckets < buckets().size()) changed_.notify_all();
}

void MpiAllReduce::sumReplicas(const Bucket& bucket, Partition partition, CpuDevice& host) {
  host.enter();
  for (const Member& member : bucket.members) {
    forEachChunk(partition.of(member.range.size()), [&](Range chunk) {
      OutputView sum = storeIn({&sums_[member.range.begin + chunk.begin], 1, chunk.size()});
      for (const Contribution& contribution : contributions_) {
        const float* part = contribution.parts[member.parameter];
        if (!part) continue;
        host.run(kernel::Unary{.x = {part + chunk.begin, 1, chunk.size()}, .y = sum});
        sum.accumulates = true;
      }
      if (!sum.accumulates) host.run(kernel::Fill{.value = 0, .y = sum});
    });
  }
}

void MpiAllReduce::sendReadyBuckets(const std::stop_token& stop) {
  const auto nextIsReady = [&] {
    const auto isReady = [&](const Contribution& own) { return own.buckets > nextToSend_; };
    return std::ranges::all_of(contributions_, isReady);
  };
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, nextIsReady) && !stop.stop_requested()) {
    const Bucket& bucket = buckets()[nextToSend_++];
    isSending_ = true;
    lock.unlock();
    sumReplicas(bucket, {}, hosts_.back());
    communicator_.allReduce(std::span(sums_).subspan(bucket.range.begin, bucket.range.size()));
    lock.lock();
    isSending_ = false;
    changed_.notify_all();
  }
}

void MpiAllReduce::reduceRemaining(std::span<const Gradients> replicas, std::span<float> flags) {
  std::unique_lock lock(mutex_);
  const auto rest = std::span(buckets()).subspan(std::exchange(nextToSend_, buckets().size()));
  lock.unlock();

  sums_.resize(size() + flags.size());  // It grows only when no bucket is being sent.
  workers_.run([&](Device&, Partition partition) {
    while (contributions_[partition.index].buckets < buckets().size())
      markReady(partition.index, replicas[partition.index]);
  });
  workers_.run([&](Device&, Partition partition) {
    for (const Bucket& bucket : rest) sumReplicas(bucket, partition, hosts_[partition.index]);
  });
  std::ranges::copy(flags, &sums_[size()]);

  lock.lock();
  changed_.wait(lock, [&] { return !isSending_; });
  for (const Bucket& bucket : rest) {
    const size_t extra = &bucket == &rest.back() ? flags.size() : 0;
    communicator_.allReduce(
        std::span(sums_).subspan(bucket.range.begin, bucket.range.size() + extra));
  }
  std::copy_n(&sums_[size()], flags.size(), flags.begin());
  for (Contribution& contribution : contributions_) contribution.buckets = 0;
  nextToSend_ = 0;
}

const float* MpiAllReduce::reduced(Range range, const Gradient& gradient) {
  const auto sums = std::span(sums_).subspan(range.begin, range.size());
  if (gradient.device().isHost()) return sums.data();
  uploads_.reserve(size());
  uploads_.upload(sums, range.begin);
  return uploads_.data() + range.begin;
}

}  // namespace paddle
