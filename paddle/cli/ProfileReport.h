#pragma once

#include "paddle/graph/Profile.h"

namespace paddle {

/// Wall-clock seconds, summed over the profiled batches.
struct BatchTimes {
  int batches = 0;
  double reading = 0;
  double computing = 0;
  double updating = 0;
};

/// Tables of a batch's time by phase and by layer, as the mean over the threads.
std::string reportProfile(const BatchTimes& times, std::span<const Profile> threads);

}  // namespace paddle
