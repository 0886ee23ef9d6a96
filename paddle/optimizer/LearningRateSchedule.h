#pragma once

#include <functional>

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// The learning rate of a batch, from the samples read so far (its own included) and its pass.
using LearningRateSchedule = std::function<double(int64_t samples, int pass)>;

LearningRateSchedule makeSchedule(const OptimizationConfig& config);

/// The same, but it rises linearly from 0 over the first `warmupSamples`.
LearningRateSchedule withWarmup(LearningRateSchedule schedule, int64_t warmupSamples);

}  // namespace paddle
