#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Rotary.h"

namespace paddle::cuda {

inline Grid gridOf(const kernel::Rotary& k) { return {k.x.size() / 2}; }
__device__ inline void execute(const kernel::Rotary& k, Pass) {
  const auto half = static_cast<int>(k.table.cols / 2);
  forEachElement(k.x.rows, k.x.cols / 2, [&](int64_t r, int64_t pair) {
    const int i = static_cast<int>(pair) % half;
    const int64_t c = 2 * pair - i;
    const float cosine = k.table.row(k.positions[r])[i];
    const float sine = k.table.row(k.positions[r])[half + i] * (k.turnsBack ? -1.F : 1.F);
    const float a = k.x.row(r)[c];
    const float b = k.x.row(r)[c + half];
    k.y.write(r, c, a * cosine - b * sine);
    k.y.write(r, c + half, b * cosine + a * sine);
  });
}

}  // namespace paddle::cuda
