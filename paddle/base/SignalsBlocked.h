#pragma once

#include <csignal>
#include <thread>
#include <utility>

// oneDNN's sgemm points the stack into a block of the heap. The frame of a signal's handler would
// overwrite what lies below that block, so no handler may run on a computing thread's stack.

namespace paddle {

/// A scope in which this thread blocks all signals but those of a crash.
class SignalsBlocked {
 public:
  SignalsBlocked();
  ~SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t before_{};
};

/// Starts a thread that never runs a handler.
template <class Work>
std::jthread threadWithoutSignals(Work work) {
  const SignalsBlocked inherited;
  return std::jthread(std::move(work));
}

/// Gives the calling thread an alternate signal stack, so that it can compute with signals
/// unblocked. Only for a program whose handlers all have SA_ONSTACK, and only for one thread.
void useSignalStack();
bool usesSignalStack();

}  // namespace paddle
