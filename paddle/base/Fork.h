#pragma once

// The host of a library may fork at any moment. Its child has only the thread that did so.

namespace paddle {

/// Tells whether the process has been forked off since this was made.
class ForkDetector {
 public:
  ForkDetector();
  bool hasForked() const;

 private:
  int forksBefore_;
};

/// While one exists, `fork` waits in other threads. So the child finds no lock held, of ours or of
/// a library's, and no work half done.
class ForkBarrier {
 public:
  ForkBarrier();
  ~ForkBarrier();
  ForkBarrier(const ForkBarrier&) = delete;
  ForkBarrier& operator=(const ForkBarrier&) = delete;
};

/// Sets this thread's barriers aside, for a call back into the host. That may need a lock which a
/// waiting fork holds, such as Python's.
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
