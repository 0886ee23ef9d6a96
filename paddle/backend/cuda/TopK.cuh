#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/TopK.h"

namespace paddle::cuda {

inline Grid gridOf(const kernel::TopKError& k) { return {k.scores.rows * kWarp}; }
__device__ inline void execute(const kernel::TopKError& k, Pass) {
  forEachByWarp(k.scores.rows, [&](int64_t r, Lane lane) {
    const float* scores = k.scores.row(r);
    const int32_t label = k.labels[r];
    const float labelScore = label < 0 ? NAN : scores[label];
    const int ahead = lane.sum(k.scores.cols, [&](int64_t c) {
      return scores[c] > labelScore || (scores[c] == labelScore && c < label) ? 1 : 0;
    });
    if (lane.index == 0) k.errors[r] = ahead < k.topK && !isnan(labelScore) ? 0 : 1;
  });
}

}  // namespace paddle::cuda
