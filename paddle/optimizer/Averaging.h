#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "paddle/parameter/Parameter.h"
#include "paddle/proto/TrainerConfig.pb.h"

// Parameter averaging (Polyak and Juditsky, 1992) over a sliding window of batches. The fused
// update adds each batch's values to SUM1, and the rest is here.

namespace paddle {

/// Which batches the average covers: those of the open window, and of the last one that closed.
class AverageWindow {
 public:
  struct Counters {
    int64_t open = 0;
    int64_t closed = 0;
    int64_t shortest = 0;  // A window does not close before this length.
    int64_t longest = 0;   // Past that, it closes at this length at the latest.
  };

  explicit AverageWindow(const OptimizationConfig& config)
      : fraction_(config.average_window()),
        limitedByPass_(!config.has_max_average_window()),
        counters_{.shortest = std::min<int64_t>(10000, config.max_average_window()),
                  .longest = config.max_average_window()} {}

  bool isOn() const { return fraction_ > 0; }
  int64_t length() const { return counters_.open + counters_.closed; }
  const Counters& counters() const { return counters_; }

  /// Restores the counters of an earlier run. Limits that the config sets still apply.
  void resume(const Counters& saved) {
    counters_ = {saved.open, saved.closed, std::min(saved.shortest, counters_.shortest),
                 limitedByPass_ ? saved.longest : counters_.longest};
  }

  /// Counts batch t, and returns whether the window closes after it.
  bool add(int64_t t) {
    auto& [open, closed, shortest, longest] = counters_;
    ++open;
    const double target = std::floor(fraction_ * static_cast<double>(t));
    if (open < shortest || (open < longest && static_cast<double>(open) < target)) return false;
    closed = std::exchange(open, 0);
    return true;
  }

  void finishPass(int64_t t, int64_t batchesInPass) {
    counters_.shortest = std::min(counters_.shortest, t);
    if (limitedByPass_) counters_.longest = batchesInPass;
  }

 private:
  double fraction_;
  bool limitedByPass_;
  Counters counters_;
};

/// Operations on a parameter's sums. Each does one thread's partition of the elements.
namespace averaging {

/// Batches between calls of `flushRecentSum`.
inline constexpr int64_t kFlushPeriod = 16384;

/// Moves SUM1 into SUM2, so that a new value is never rounded away against a long sum.
void flushRecentSum(const Parameter& parameter, Device& device, Partition partition);

/// Moves SUM1 and SUM2 into SUM3, in place of what it held.
void closeWindow(const Parameter& parameter, Device& device, Partition partition);

/// Saves w in APPLY, and replaces it by the mean of the `length` summed batches.
void apply(const Parameter& parameter, int64_t length, Device& device, Partition partition);
void restore(const Parameter& parameter, Device& device, Partition partition);

}  // namespace averaging
}  // namespace paddle
