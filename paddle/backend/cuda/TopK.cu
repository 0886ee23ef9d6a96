#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/TopK.h"

namespace paddle::cuda {

template <>
void run(const kernel::TopKError& k, StreamContext& context) {
  forEachByWarp(k.scores.rows, context, [=] __device__(int64_t r, Lane lane) {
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
