#pragma once

#include <omp.h>

#include <cfenv>

namespace paddle {

/// The calling thread is the first of the workers, which flush denormals to zero and limit OpenMP
/// to one thread. This gives it back its own settings.
class CallerSettings {
 public:
  CallerSettings() { std::fegetenv(&arithmetic_); }
  ~CallerSettings() {
    std::fesetenv(&arithmetic_);
    omp_set_num_threads(threads_);
  }
  CallerSettings(const CallerSettings&) = delete;
  CallerSettings& operator=(const CallerSettings&) = delete;

 private:
  std::fenv_t arithmetic_{};
  int threads_ = omp_get_max_threads();
};

}  // namespace paddle
