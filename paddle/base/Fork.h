#pragma once

// Fork safety. A program that loads us as a library may fork at any moment, and its child has only
// the thread that forked.

namespace paddle {

/// Detects that this process is a fork of the one that constructed it.
class ForkDetector {
 public:
  ForkDetector();
  bool hasForked() const;

 private:
  int forksBefore_;
};

/// A scope during which `fork` blocks in other threads. So a child finds no lock held, of ours or
/// of a library's, and no work half done.
class ForkBarrier {
 public:
  ForkBarrier();
  ~ForkBarrier();
  ForkBarrier(const ForkBarrier&) = delete;
  ForkBarrier& operator=(const ForkBarrier&) = delete;
};

/// A scope that suspends this thread's ForkBarriers, for a callback into the host program. That may
/// need a lock which a waiting fork holds, such as Python's GIL.
class ForksAllowed {
 public:
  ForksAllowed();
  ~ForksAllowed();
  ForksAllowed(const ForksAllowed&) = delete;
  ForksAllowed& operator=(const ForksAllowed&) = delete;

 private:
  int barriers_;
};

}  // namespace paddle
