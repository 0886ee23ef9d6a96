#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/distributed/Communicator.h"
#include "paddle/machine/GradBucketReducer.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// All-reduce of dense gradients over MPI, in host memory. A background thread sends each bucket
/// that all replicas have marked ready. The caller sends what is left at the end, so a small model
/// never wakes that thread.
class MpiAllReduce : public GradBucketReducer {
 public:
  MpiAllReduce(Communicator communicator, const Plan& plan, const Parameters& parameters,
               Workers& workers);

  void markReady(int replica, const Gradients& gradients) override;

 private:
  /// One replica's gradients, in host memory.
  struct Contribution {
    size_t buckets = 0;               // How many are ready.
    std::vector<const float*> parts;  // For each parameter, or null.
    std::vector<float> downloads;     // From a GPU, laid out like `sums_`.
  };

  void reduceRemaining(std::span<const Gradients> replicas, std::span<float> flags) override;
  const float* reduced(Range range, const Gradient& gradient) override;
  void sumReplicas(const Bucket& bucket, Partition partition, CpuDevice& host);
  void sendReadyBuckets(const std::stop_token& stop);

  Communicator communicator_;
  Workers& workers_;
  std::vector<CpuDevice> hosts_;  // For each replica, and then for the sender.
  std::vector<float> sums_;       // The buckets, and then the flags.
  DeviceArray<float> uploads_;

  std::mutex mutex_;  // Guards the counts of buckets.
  std::condition_variable_any changed_;
  std::vector<Contribution> contributions_;
  size_t nextToSend_ = 0;
  bool isSending_ = false;
  std::jthread sender_;
};

}  // namespace paddle
