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
          threadWithoutSignals([this](const std::stop_token& stop) { sendWhenComplete(stop); })) {}

void MpiAllReduce::collect(int worker, const Gradients& gradients) {
  Contribution& own = contributions_[worker];
  for (const Member& member : buckets()[own.buckets].members) {
    const Gradient& gradient = gradients[member.parameter];
    const float* part = gradient.dense();
    if (part && !gradient.device().isHost()) {
      own.downloads.resize(size());
      float* copy = &own.downloads[member.place.begin];
      gradient.device().download(part, copy, member.place.size() * sizeof(float));
      part = copy;
    }
    own.parts[member.parameter] = part;
  }
  const std::scoped_lock lock(mutex_);
  if (++own.buckets < buckets().size()) changed_.notify_all();
}

void MpiAllReduce::addUpWorkers(const Bucket& bucket, Partition share, CpuDevice& host) {
  host.enter();
  for (const Member& member : bucket.members) {
    forEachChunk(share.of(member.place.size()), [&](Range piece) {
      OutputView sum = storeIn({&sums_[member.place.begin + piece.begin], 1, piece.size()});
      for (const Contribution& contribution : contributions_) {
        const float* part = contribution.parts[member.parameter];
        if (!part) continue;
        host.run(kernel::Map{.x = {part + piece.begin, 1, piece.size()}, .y = sum});
        sum.adds = true;
      }
      if (!sum.adds) host.run(kernel::Fill{.value = 0, .y = sum});
    });
  }
}

void MpiAllReduce::sendWhenComplete(const std::stop_token& stop) {
  const auto nextIsComplete = [&] {
    const auto hasPassedIt = [&](const Contribution& own) { return own.buckets > taken_; };
    return std::ranges::all_of(contributions_, hasPassedIt);
  };
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, nextIsComplete) && !stop.stop_requested()) {
    const Bucket& bucket = buckets()[taken_++];
    isSending_ = true;
    lock.unlock();
    addUpWorkers(bucket, {}, hosts_.back());
    communicator_.allReduce(std::span(sums_).subspan(bucket.place.begin, bucket.place.size()));
    lock.lock();
    isSending_ = false;
    changed_.notify_all();
  }
}

void MpiAllReduce::sendTheRest(std::span<const Gradients> threads, std::span<float> marks) {
  std::unique_lock lock(mutex_);
  const auto rest = std::span(buckets()).subspan(std::exchange(taken_, buckets().size()));
  lock.unlock();

  sums_.resize(size() + marks.size());  // It grows only when no bucket has been collected.
  workers_.run([&](Device&, Partition share) {
    while (contributions_[share.index].buckets < buckets().size())
      collect(share.index, threads[share.index]);
  });
  workers_.run([&](Device&, Partition share) {
    for (const Bucket& bucket : rest) addUpWorkers(bucket, share, hosts_[share.index]);
  });
  std::ranges::copy(marks, &sums_[size()]);

  lock.lock();
  changed_.wait(lock, [&] { return !isSending_; });
  for (const Bucket& bucket : rest) {
    const size_t extra = &bucket == &rest.back() ? marks.size() : 0;
    communicator_.allReduce(
        std::span(sums_).subspan(bucket.place.begin, bucket.place.size() + extra));
  }
  std::copy_n(&sums_[size()], marks.size(), marks.begin());
  for (Contribution& contribution : contributions_) contribution.buckets = 0;
  taken_ = 0;
}

const float* MpiAllReduce::sumsFor(Range place, const Gradient& gradient) {
  const auto sums = std::span(sums_).subspan(place.begin, place.size());
  if (gradient.device().isHost()) return sums.data();
  uploads_.reserve(size());
  uploads_.upload(sums, place.begin);
  return uploads_.data() + place.begin;
}

}  // namespace paddle
