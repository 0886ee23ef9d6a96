#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// Which batches the average covers: those of the open window, and of the last one that closed.
class AverageWindow {
 public:
  struct Counters {
    int64_t open = 0;
    int64_t closed = 0;
    int64_t shortest = 0;  // A window does not close before this length,
    int64_t longest = 0;   // and beyond that does not outgrow this one.
  };

  explicit AverageWindow(const OptimizationConfig& config)
      : fraction_(config.average_window()),
        limitedByPass_(!config.has_max_average_window()),
        counters_{.shortest = std::min<int64_t>(10000, config.max_average_window()),
                  .longest = config.max_average_window()} {}

  bool isOn() const { return fraction_ > 0; }
  int64_t length() const { return counters_.open + counters_.closed; }
  const Counters& counters() const { return counters_; }

  /// Takes over the counters of an earlier run. Limits that the config sets stay as it sets them.
  void resume(const Counters& saved) {
    counters_ = {saved.open, saved.closed, std::min(saved.shortest, counters_.shortest),
                 limitedByPass_ ? saved.longest : counters_.longest};
  }

  /// Counts batch t, and returns whether the window closes after it.
  bool add(int64_t t) {
    auto& [open, closed, shortest, longest] = counters_;
    ++open;
    const double share = std::floor(fraction_ * static_cast<double>(t));
    if (open < shortest || (open < longest && static_cast<double>(open) < share)) return false;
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

}  // namespace paddle
