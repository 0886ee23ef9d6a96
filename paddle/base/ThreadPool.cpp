#include "paddle/base/ThreadPool.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <system_error>

#include "paddle/base/Error.h"
#include "paddle/base/SignalsBlocked.h"

namespace paddle {
namespace {

using Clock = std::chrono::steady_clock;

// Waking a sleeping thread takes some 50 µs. So a thread first spins, then yields its core to
// whoever wants it, such as the Python child, and only then sleeps.
constexpr auto kSpinFor = std::chrono::microseconds(20);
constexpr auto kYieldFor = std::chrono::microseconds(1000);

}  // namespace

int usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

ThreadPool::ThreadPool(int size) : hasCorePerThread_(size <= usableCores()), errors_(size) {
  start();
}

ThreadPool::~ThreadPool() {
  if (fork_.hasForked()) resetAfterFork();
  stop();
}

void ThreadPool::start() {
  jobsStarted_ = 0;
  try {
    for (int thread = 1; thread < size(); ++thread)
      threads_.push_back(threadWithoutSignals([this, thread] { workerLoop(thread); }));
  } catch (const std::system_error& error) {
    stop();
    fail("cannot start {} threads: {}", size(), error.what());
  }
}

void ThreadPool::stop() {
  call_ = nullptr;
  ++jobsStarted_;
  jobsStarted_.notify_all();
  threads_.clear();
}

// The parent's threads do not exist in a forked child, so they can be neither joined nor detached.
void ThreadPool::resetAfterFork() {
  std::construct_at(&threads_);
  fork_ = {};
}

void ThreadPool::dispatch(const void* job, Call call) {
  if (fork_.hasForked()) resetAfterFork();
  if (std::ssize(threads_) < size() - 1) start();
  std::optional<SignalsBlocked> blocked;
  if (!usesSignalStack()) blocked.emplace();

  job_ = job;
  call_ = call;
  pending_.store(threads_.size(), std::memory_order_relaxed);
  ++jobsStarted_;
  jobsStarted_.notify_all();
  runJob(0);
  while (const uint32_t left = pending_.load()) waitForChange(pending_, left);

  for (const std::exception_ptr& error : errors_) {
    if (!error) continue;
    const std::exception_ptr first = error;
    std::ranges::fill(errors_, nullptr);
    std::rethrow_exception(first);
  }
}

void ThreadPool::workerLoop(int thread) {
  for (uint32_t done = 0;; ++done) {
    waitForChange(jobsStarted_, done);
    if (!call_) return;
    runJob(thread);
    if (--pending_ == 0) pending_.notify_one();
  }
}

void ThreadPool::runJob(int thread) {
  try {
    call_(job_, {thread, size()});
  } catch (...) {
    errors_[thread] = std::current_exception();
  }
}

void ThreadPool::waitForChange(const std::atomic<uint32_t>& word, uint32_t old) const {
  const Clock::time_point start = Clock::now();
  while (word.load() == old) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > kYieldFor) {
      word.wait(old);
    } else if (waited > kSpinFor || !hasCorePerThread_) {
      std::this_thread::yield();
    }
  }
}

}  // namespace paddle
