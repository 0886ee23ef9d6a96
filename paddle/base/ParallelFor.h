#pragma once

#include <algorithm>
#include <cstdlib>

#include "paddle/base/Range.h"
#include "paddle/base/ThreadPool.h"

// Intra-op parallelism, on the calling thread's current ThreadPool. Without one, as inside a task,
// the work runs on the calling thread.
//
// The number of threads must change no bit of any result. So how work is cut may depend on it, but
// the order of a sum may not: see backend/cpu/PartialSums.h.

namespace paddle {

inline int parallelThreads() {
  const ThreadPool* pool = ThreadPool::current();
  return pool ? pool->size() : 1;
}

/// Tests set $PADDLE_SPLIT_ALL_WORK, so that their tiny models are divided among threads too.
inline bool splitsAllWork() {
  static const bool isSet = std::getenv("PADDLE_SPLIT_ALL_WORK") != nullptr;
  return isSet;
}

/// How many threads are worth using for work of about so many cycles.
inline int threadsWorthUsing(double cycles) {
  const double minCyclesEach = splitsAllWork() ? 0.1 : 4000;
  return static_cast<int>(std::clamp<double>(cycles / minCyclesEach, 1, parallelThreads()));
}

/// Calls `task(index)` for each index below `count`, in any order.
template <class Task>
void parallelTasks(int count, const Task& task) {
  if (count > 1 && parallelThreads() > 1) return ThreadPool::current()->run(count, task);
  for (int index = 0; index < count; ++index) task(index);
}

/// Calls `body(Range)` for disjoint ranges that cover `count` items, in any order. `cyclesEach` is
/// a rough cost of one item. The ranges are cut at multiples of `grain`.
template <class Body>
void parallelFor(int64_t count, double cyclesEach, const Body& body, int64_t grain = 1) {
  const double cycles = static_cast<double>(count) * cyclesEach;
  const int threads = threadsWorthUsing(cycles);
  if (threads == 1) return body(Range{0, count});

  // A long job gives each thread several tasks, so that a slow one can be helped out.
  constexpr double kCyclesPerTask = 100'000;
  const auto tasksEach = static_cast<int>(std::clamp(cycles / threads / kCyclesPerTask, 1., 8.));
  const auto tasks =
      static_cast<int>(std::min<int64_t>(threads * tasksEach, divCeil(count, grain)));
  parallelTasks(tasks, [&](int index) { body(Partition{index, tasks}.of(count, grain)); });
}

}  // namespace paddle
