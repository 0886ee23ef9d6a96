#pragma once

#include <omp.h>

#include <cfenv>

#include "paddle/base/Fork.h"

namespace paddle {

/// Spans a call from the program that hosts the library. The calling thread is the first of the
/// workers, which flush denormals to zero and limit OpenMP to one thread. This gives it back its
/// own settings, and keeps other threads from forking meanwhile.
class HostCall {
 public:
  HostCall() { std::fegetenv(&arithmetic_); }
  ~HostCall() {
    std::fesetenv(&arithmetic_);
    omp_set_num_threads(threads_);
  }
  HostCall(const HostCall&) = delete;
  HostCall& operator=(const HostCall&) = delete;

 private:
  ForkBarrier barrier_;
  std::fenv_t arithmetic_{};
  int threads_ = omp_get_max_threads();
};

}  // namespace paddle
