#pragma once

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "paddle/base/Fork.h"
#include "paddle/base/Range.h"

namespace paddle {

/// The number of cores in this process's affinity mask.
int usableCores();

/// A fork-join pool: all of its threads run one job, and then wait for the next. A job can be as
/// short as a few microseconds, so they spin briefly before they sleep. No signal handler runs on a
/// thread's stack during a job. In a forked child the threads are started anew.
class ThreadPool {
 public:
  /// The thread that calls `run` is thread 0 of the `size`.
  explicit ThreadPool(int size);
  ~ThreadPool();

  int size() const { return static_cast<int>(errors_.size()); }

  /// Calls `job(Partition)` on every thread and waits for them all. If several throw, the exception
  /// of the lowest thread is rethrown.
  template <class Job>
  void run(const Job& job) {
    dispatch(&job, [](const void* erased, Partition partition) {
      (*static_cast<const Job*>(erased))(partition);
    });
  }

 private:
  using Call = void (*)(const void* job, Partition partition);

  void dispatch(const void* job, Call call);
  void workerLoop(int thread);
  void runJob(int thread);
  void start();
  void stop();
  void resetAfterFork();
  void waitForChange(const std::atomic<uint32_t>& word, uint32_t old) const;

  alignas(64) std::atomic<uint32_t> jobsStarted_ = 0;
  const void* job_ = nullptr;
  Call call_ = nullptr;  // Null tells the threads to end.
  alignas(64) std::atomic<uint32_t> pending_ = 0;
  alignas(64) bool hasCorePerThread_;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::jthread> threads_;
  ForkDetector fork_;
};

}  // namespace paddle
