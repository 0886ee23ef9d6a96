#pragma once

#include <omp.h>

#include <cfenv>

#include "paddle/base/Fork.h"

namespace paddle {

/// A guard around each call from the program that embeds the library. The calling thread serves as
/// the first worker, which flushes denormals to zero, and limits OpenMP to one thread for oneDNN.
/// This restores the caller's settings afterwards, and blocks forks in other threads meanwhile.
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
