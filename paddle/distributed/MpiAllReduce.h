#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/distributed/Communicator.h"
#include "paddle/distributed/GradBucketReducer.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Sums over MPI, in the host's memory. A thread of its own sends each bucket that all workers have
/// finished. What is left at the end is sent by the caller, so a small model never wakes the
/// thread.
class MpiAllReduce : public GradBucketReducer {
 public:
  MpiAllReduce(Communicator communicator, const Plan& plan, const Parameters& parameters,
               Workers& workers);

  void collect(int worker, const Gradients& gradients) override;

 private:
  /// One worker's gradients, as the host can read them.
  struct Contribution {
    size_t buckets = 0;
    std::vector<const float*> parts;  // For each parameter, or null.
    std::vector<float> downloads;     // From a GPU, laid out like `sums_`.
  };

  void sendTheRest(std::span<const Gradients> threads, std::span<float> marks) override;
  const float* sumsFor(Range place, const Gradient& gradient) override;
  void addUpWorkers(const Bucket& bucket, Partition share, CpuDevice& host);
  void sendWhenComplete(const std::stop_token& stop);

  Communicator communicator_;
  Workers& workers_;
  std::vector<CpuDevice> hosts_;  // For each worker, and then for the sender.
  std::vector<float> sums_;       // The buckets, and then the marks.
  DeviceArray<float> uploads_;

  std::mutex mutex_;  // Guards the counts of buckets.
  std::condition_variable_any changed_;
  std::vector<Contribution> contributions_;
  size_t taken_ = 0;
  bool isSending_ = false;
  std::jthread sender_;
};

}  // namespace paddle
