#include "paddle/base/ThreadPool.h"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include "paddle/base/Cores.h"
#include "paddle/base/Error.h"
#include "paddle/base/Range.h"
#include "paddle/base/SignalsBlocked.h"

namespace paddle {
namespace {

using Clock = std::chrono::steady_clock;

thread_local ThreadPool* currentPool = nullptr;

// Waking a sleeping thread takes some 50 µs. So a thread first spins, then yields its core to
// whoever wants it, such as the data loader, and only then sleeps.
void waitForChange(const std::atomic<uint32_t>& word, uint32_t old) {
  constexpr auto kSpinFor = std::chrono::microseconds(10);
  constexpr auto kYieldFor = std::chrono::microseconds(1000);
  const Clock::time_point start = Clock::now();
  while (word.load() == old) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > kYieldFor) {
      word.wait(old);
    } else if (waited > kSpinFor) {
      std::this_thread::yield();
    }
  }
}

}  // namespace

ThreadPool* ThreadPool::current() { return currentPool; }
ThreadPool::Scope::Scope(ThreadPool* pool) : outer_(std::exchange(currentPool, pool)) {}
ThreadPool::Scope::~Scope() { currentPool = outer_; }

void ThreadPool::TaskQueue::assign(int begin, int end) {
  bounds_.store(uint64_t(end) << 32 | uint64_t(begin), std::memory_order_release);
}

int ThreadPool::TaskQueue::take(bool last) {
  for (uint64_t bounds = bounds_.load();;) {
    const auto begin = static_cast<int>(bounds & 0xFFFFFFFF);
    const auto end = static_cast<int>(bounds >> 32);
    if (begin == end) return -1;
    if (bounds_.compare_exchange_weak(bounds, last ? bounds - (uint64_t{1} << 32) : bounds + 1))
      return last ? end - 1 : begin;
  }
}

ThreadPool::ThreadPool(int size) : queues_(std::min(size, coresInAffinityMask())), size_(size) {}

ThreadPool::~ThreadPool() {
  if (fork_.hasForked()) resetAfterFork();
  stop();
}

void ThreadPool::start() {
  try {
    for (int thread = 1; thread < std::ssize(queues_); ++thread) {
      threads_.push_back(threadWithoutSignals(
          [this, thread, jobsSeen = jobsStarted_.load()] { workerLoop(thread, jobsSeen); }));
    }
  } catch (const std::system_error& error) {
    stop();
    fail("cannot start {} threads: {}; lower --threads", queues_.size(), error.what());
  }
}

void ThreadPool::stop() {
  isStopping_ = true;
  ++jobsStarted_;
  jobsStarted_.notify_all();
  threads_.clear();
  isStopping_ = false;
}

// The parent's threads do not exist in a forked child, so they can be neither joined nor detached.
void ThreadPool::resetAfterFork() {
  std::construct_at(&threads_);
  fork_ = {};
}

void ThreadPool::dispatch(int count, const void* task, Call call) {
  const Scope noNesting(nullptr);
  task_ = task;
  call_ = call;
  const int threads = std::min(count, static_cast<int>(queues_.size()));
  if (threads <= 1) {
    for (int index = 0; index < count; ++index) runTask(index);
  } else {
    if (fork_.hasForked()) resetAfterFork();
    if (threads_.empty()) start();
    const Clock::time_point began = Clock::now();
    unfinished_.store(count, std::memory_order_relaxed);
    for (int thread = 0; thread < threads; ++thread) {
      const Range own = Partition{thread, threads}.of(count);
      queues_[thread].assign(static_cast<int>(own.begin), static_cast<int>(own.end));
    }
    ++jobsStarted_;
    jobsStarted_.notify_all();
    runTasks(0);
    while (const uint32_t left = unfinished_.load()) waitForChange(unfinished_, left);
    parallelSeconds_ += std::chrono::duration<double>(Clock::now() - began).count();
  }
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::workerLoop(int thread, uint32_t jobsSeen) {
  for (;;) {
    waitForChange(jobsStarted_, jobsSeen);
    jobsSeen = jobsStarted_.load();
    if (isStopping_) return;
    runTasks(thread);
  }
}

void ThreadPool::runTasks(int thread) {
  uint32_t done = 0;
  for (size_t i = 0; i < queues_.size(); ++i) {
    TaskQueue& queue = queues_[(thread + i) % queues_.size()];
    for (int index = 0; (index = queue.take(/*last=*/i > 0)) >= 0; ++done) runTask(index);
    if (done == 0 && thread > 0) return;  // The job is too small for this thread, or over.
  }
  if (done > 0 && (unfinished_ -= done) == 0) unfinished_.notify_one();
}

void ThreadPool::runTask(int index) {
  try {
    call_(task_, index);
  } catch (...) {
    const std::scoped_lock lock(errorMutex_);
    if (error_ && failedTask_ < index) return;
    error_ = std::current_exception();
    failedTask_ = index;
  }
}

}  // namespace paddle
