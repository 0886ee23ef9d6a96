#include "paddle/base/Interrupt.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>

#include "paddle/base/SignalsBlocked.h"

namespace paddle {
namespace {

using Instant = std::chrono::steady_clock::time_point;

/// GNU timeout sends its signal twice: to its child, and then to the process group.
constexpr std::chrono::seconds kSameRequestWithin(1);

sigset_t takenOver{};
std::atomic<bool> isGraceful = false;
std::atomic<int> received = 0;
std::atomic<Instant> firstDemand;
std::array<std::atomic<const char*>, 16> stagedPaths{};

/// Whether a signal should kill when it is repeated. A closing terminal may send SIGHUP several
/// times.
bool insists(int signal) {
  if (signal != SIGINT && signal != SIGTERM) return false;
  const Instant now = std::chrono::steady_clock::now();
  Instant first;
  return !firstDemand.compare_exchange_strong(first, now) && now - first > kSameRequestWithin;
}

[[noreturn]] void dieOf(int signal) {
  for (const std::atomic<const char*>& slot : stagedPaths) {
    if (const char* path = slot) ::unlink(path);
  }
  std::signal(signal, SIG_DFL);
  sigset_t only{};
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  ::_exit(128 + signal);  // The first process of a container survives that.
}

void onStopSignal(int signal) {
  if ((!isGraceful && received == 0) || insists(signal)) dieOf(signal);
  int none = 0;
  received.compare_exchange_strong(none, signal);
}

bool isIgnored(int signal) {
  struct sigaction present {};
  sigaction(signal, nullptr, &present);
  return present.sa_handler == SIG_IGN;
}

void replaceStagedPath(const char* old, const char* path) {
  for (std::atomic<const char*>& slot : stagedPaths) {
    if (const char* expected = old; slot.compare_exchange_strong(expected, path)) return;
  }
}

}  // namespace

void handleStopSignals() {
  useSignalStack();
  struct sigaction action {};
  action.sa_handler = onStopSignal;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  // SIGUSR1 is one that mpirun passes on without killing the ranks afterwards.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) {
    if (signal == SIGHUP && isIgnored(signal)) continue;
    sigaction(signal, &action, nullptr);
    sigaddset(&takenOver, signal);
  }
  pthread_sigmask(SIG_UNBLOCK, &takenOver, nullptr);
}

sigset_t handledStopSignals() { return takenOver; }

GracefulStop::GracefulStop() { isGraceful = true; }

GracefulStop::~GracefulStop() { isGraceful = false; }

void throwIfInterrupted() {
  if (const int signal = received) throw Interrupted(signal);
}

void deleteIfKilled(const char* path) { replaceStagedPath(nullptr, path); }

void keepIfKilled(const char* path) { replaceStagedPath(path, nullptr); }

}  // namespace paddle
