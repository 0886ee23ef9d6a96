#pragma once

#include "paddle/trainer/callbacks/Callback.h"

namespace paddle {

/// Logs the magnitudes of each parameter's values, gradient and adaptive learning rates
/// (--show_parameter_stats_period), and each gradient that is clipped (--log_clipping). Both copy
/// whole parameters to the host, and are slow.
class ParameterLogger : public Callback {
 public:
  void onBatchEnd(Trainer& trainer, const BatchEnd& end) override;
};

}  // namespace paddle
