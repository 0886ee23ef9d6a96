#include "paddle/base/Fork.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace paddle {
namespace {

int forkDepth = 0;        // Changes only in a new child, which has one thread.
std::mutex forkEntrance;  // A fork holds it, so that no further thread starts work.
std::atomic<int> busyThreads = 0;
thread_local int ownBarriers = 0;

void setOwnBarriers(int count) {
  if (ownBarriers == 0 && count > 0) {
    const std::scoped_lock lock(forkEntrance);
    ++busyThreads;
  }
  if (ownBarriers > 0 && count == 0) --busyThreads;
  ownBarriers = count;
}

void waitForBusyThreads() {
  forkEntrance.lock();
  while (busyThreads > (ownBarriers > 0 ? 1 : 0))
    std::this_thread::sleep_for(std::chrono::microseconds(50));
}

void resumeParent() { forkEntrance.unlock(); }

void resumeChild() {
  ++forkDepth;
  forkEntrance.unlock();
}

[[maybe_unused]] const int kForkHandlers =
    pthread_atfork(waitForBusyThreads, resumeParent, resumeChild);

}  // namespace

ForkDetector::ForkDetector() : forksBefore_(forkDepth) {}

bool ForkDetector::hasForked() const { return forksBefore_ != forkDepth; }

ForkBarrier::ForkBarrier() { setOwnBarriers(ownBarriers + 1); }

ForkBarrier::~ForkBarrier() { setOwnBarriers(ownBarriers - 1); }

ForksAllowed::ForksAllowed() : barriers_(ownBarriers) { setOwnBarriers(0); }

ForksAllowed::~ForksAllowed() { setOwnBarriers(barriers_); }

}  // namespace paddle
