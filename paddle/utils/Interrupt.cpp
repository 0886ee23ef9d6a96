#include "paddle/utils/Interrupt.h"

#include <atomic>
#include <csignal>

namespace paddle {
namespace {

std::atomic<int> received = 0;

void handleWith(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  // SIGUSR1 is one that mpirun passes on without killing the ranks afterwards.
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

}  // namespace

GracefulStop::GracefulStop() {
  handleWith([](int signal) { received = signal; });
}

GracefulStop::~GracefulStop() {
  handleWith(SIG_DFL);
  received = 0;
}

void throwIfInterrupted() {
  if (const int signal = received) throw Interrupted(signal);
}

}  // namespace paddle
