#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "paddle/base/Interrupt.h"
#include "paddle/base/ThreadPool.h"
#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

/// Runs `work` in a child, and gives the status that a shell would, or minus a deadly signal.
template <class Work>
int statusOfChild(const Work& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(60);
    try {
      ::_exit(work());
    } catch (const Interrupted& interrupted) {
      ::_exit(128 + interrupted.signal);
    }
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

TEST(StopSignals, OnlyALaterDemandKills) {
  const auto statusAfter = [](int lastSignal, int pauseMs) {
    return statusOfChild([&] {
      std::signal(SIGHUP, SIG_DFL);
      handleStopSignals();
      const GracefulStop gracefulStop;
      std::raise(SIGTERM);
      std::this_thread::sleep_for(std::chrono::milliseconds(pauseMs));
      std::raise(lastSignal);
      throwIfInterrupted();
      return 0;
    });
  };
  EXPECT_EQ(statusAfter(SIGTERM, 0), 128 + SIGTERM);
  EXPECT_EQ(statusAfter(SIGHUP, 1050), 128 + SIGTERM);
  EXPECT_EQ(statusAfter(SIGINT, 1050), -SIGINT);
}

#ifndef PADDLE_TSAN  // ThreadSanitizer does not let a forked child start threads.
TEST(ThreadPool, WorksAndEndsInAForkedChild) {
  std::optional<ThreadPool> used(3);
  std::optional<ThreadPool> idle(2);
  std::atomic<int> calls = 0;
  used->run(3, [&](int) { ++calls; });
  // A thread that is still starting may hold a lock of AddressSanitizer's, which fork ignores.
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const auto child = [&] {
    used->run(3, [&](int) { ++calls; });
    idle.reset();
    used.reset();
    return calls.load();
  };
  EXPECT_EQ(statusOfChild(child), 6);
}
#endif

TEST(ForkBarrier, AChildFindsNoWorkHalfDone) {
  std::atomic<int> steps = 0;
  const std::jthread worker([&] {
    const ForkBarrier barrier;
    ++steps;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    ++steps;
  });
  while (steps == 0) std::this_thread::yield();
  EXPECT_EQ(statusOfChild([&] { return steps.load(); }), 2);
}

}  // namespace
}  // namespace paddle
