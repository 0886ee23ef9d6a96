#pragma once

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "paddle/base/Fork.h"
#include "paddle/base/Range.h"

namespace paddle {

/// Those that this process may run on.
int usableCores();

/// Persistent threads that do one job together, and then the next. A step can be as short as a
/// few microseconds, so they spin briefly before they sleep. No signal handler runs on a
/// member's stack during a job. In a forked child the threads are started anew.
class ThreadPool {
 public:
  /// The thread that calls `run` is the first of the `size` members.
  explicit ThreadPool(int size);
  ~ThreadPool();

  int size() const { return static_cast<int>(errors_.size()); }

  /// Calls `job(Share)` on every member and waits for them all. If some throw, the exception of
  /// the first of them is rethrown.
  template <class Job>
  void run(const Job& job) {
    dispatch(&job, [](const void* erased, Partition share) {
      (*static_cast<const Job*>(erased))(share);
    });
  }

 private:
  using Call = void (*)(const void* job, Partition share);

  void dispatch(const void* job, Call call);
  void serve(int member);
  void work(int member);
  void start();
  void stop();
  void forgetParentsThreads();
  void waitForChange(const std::atomic<uint32_t>& word, uint32_t old) const;

  alignas(64) std::atomic<uint32_t> jobsStarted_ = 0;
  const void* job_ = nullptr;
  Call call_ = nullptr;  // Null tells the threads to end.
  alignas(64) std::atomic<uint32_t> stillWorking_ = 0;
  alignas(64) bool hasCoreEach_;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::jthread> threads_;
  ForkDetector fork_;
};

}  // namespace paddle
