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

}  // namespace paddle
