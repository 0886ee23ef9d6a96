#pragma once

#include <string>

#include "paddle/base/Library.h"

namespace paddle {

/// The user's C functions that rescore the hypotheses of a beam search, as v1 declared them.
struct ScoringLibrary {
  explicit ScoringLibrary(const std::string& path)
      : start(loadFunction<Start>(path.c_str(), "start_calc_prob")),
        score(loadFunction<Score>(path.c_str(), "calc_prob")),
        finish(loadFunction<Finish>(path.c_str(), "finish_calc_prob")) {}

  /// Gives a handle for a live hypothesis.
  using Start = int(size_t length, int* ids);
  /// The new total of one of its extensions. −∞ discards that.
  using Score = float(int handle, size_t length, int* ids, float total, bool isFinished);
  using Finish = void(int handle);

  Start* start;
  Score* score;
  Finish* finish;
};

}  // namespace paddle
