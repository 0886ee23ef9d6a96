#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "paddle/base/Fork.h"

namespace paddle {

/// A fork-join pool with work stealing. Each thread gets a contiguous range of a job's tasks, so
/// from job to job it meets the same data. Tasks that it has not begun are stolen by threads that
/// are done, so no job waits for a thread that is asleep or has lost its core.
///
/// The threads start with the first job that needs them, and inherit its floating-point
/// environment. In a forked child they start anew.
class ThreadPool {
 public:
  /// The thread that calls `run` is one of the `size`. No more are started than there are cores.
  explicit ThreadPool(int size);
  ~ThreadPool();

  int size() const { return size_; }
  /// The wall time of all jobs so far that were divided among threads.
  double parallelSeconds() const { return parallelSeconds_; }

  /// Calls `task(index)` for each index below `count`, and waits for them all. If several throw,
  /// the exception of the lowest is rethrown. A task must not wait for one that may not have begun.
  template <class Task>
  void run(int count, const Task& task) {
    dispatch(count, &task,
             [](const void* erased, int index) { (*static_cast<const Task*>(erased))(index); });
  }

  /// The pool that `parallelFor` uses on this thread, or null. It is null inside a task.
  static ThreadPool* current();

  /// Makes a pool the current one, for the length of a scope.
  class Scope {
   public:
    explicit Scope(ThreadPool* pool);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    ThreadPool* outer_;
  };

 private:
  using Call = void (*)(const void* task, int index);

  /// The tasks that are left for one thread. It takes the first, and a thief takes the last.
  class alignas(64) TaskQueue {
   public:
    void assign(int begin, int end);
    /// −1 if there is none.
    int take(bool last);

   private:
    std::atomic<uint64_t> bounds_ = 0;
  };

  void dispatch(int count, const void* task, Call call);
  void workerLoop(int thread, uint32_t jobsSeen);
  void runTasks(int thread);
  void runTask(int index);
  void start();
  void stop();
  void resetAfterFork();

  // A thread may read `task_` and `call_` only while it holds a task, which keeps the job alive.
  alignas(64) std::atomic<uint32_t> jobsStarted_ = 0;
  std::atomic<bool> isStopping_ = false;
  const void* task_ = nullptr;
  Call call_ = nullptr;
  alignas(64) std::atomic<uint32_t> unfinished_ = 0;

  alignas(64) std::vector<TaskQueue> queues_;  // For each thread.
  alignas(64) int size_;
  double parallelSeconds_ = 0;
  std::vector<std::jthread> threads_;
  ForkDetector fork_;

  std::mutex errorMutex_;
  std::exception_ptr error_;
  int failedTask_ = 0;
};

}  // namespace paddle
