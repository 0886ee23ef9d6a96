#include "paddle/base/SignalsBlocked.h"

#include <array>

namespace paddle {
namespace {

thread_local bool hasSignalStack = false;

}  // namespace

SignalsBlocked::SignalsBlocked() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int crash : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT})
    sigdelset(&signals, crash);
  pthread_sigmask(SIG_BLOCK, &signals, &before_);
}

SignalsBlocked::~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

void useSignalStack() {
  static std::array<char, 1 << 17> memory;  // With AMX's registers, a frame takes 11 kB.
  const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
  hasSignalStack = sigaltstack(&stack, nullptr) == 0;
}

bool usesSignalStack() { return hasSignalStack; }

}  // namespace paddle
