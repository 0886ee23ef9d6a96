#pragma once

#include "paddle/graph/Profile.h"

namespace paddle {

/// Wall-clock seconds, summed over the profiled batches.
struct BatchTimes {
  int batches = 0;
  double reading = 0;
  double computing = 0;
  double updating = 0;
  double parallel = 0;   // The part of all that in which several CPU threads had work.
  double peakFlops = 0;  // Of all threads, for each second. 0 on a GPU.
};

/// Tables of a batch's time by phase and by layer, as the mean over the replicas.
std::string reportProfile(const BatchTimes& times, std::span<const Profile> threads);

}  // namespace paddle
