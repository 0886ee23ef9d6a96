#include "paddle/ops/dense/PackedWeight.h"

#include "paddle/backend/cpu/Gemm.h"

namespace paddle {

PackedWeight::PackedWeight(OpContext& context, const ConstMatrix& weight, bool transposed,
                           int64_t steps)
    : context_(context),
      weight_(weight),
      transposed_(transposed),
      isInLoop_(steps > 1 || context.isInLoop()) {
  constexpr int64_t kMinStepsToPack = 8;
  const bool isReused = steps >= kMinStepsToPack || context.isInLoop();
  if (context.device().isHost() && isReused && std::min(weight.rows, weight.cols) > 1)
    packed_ = context.packedWeights().get(weight, transposed, context.device());
}

}  // namespace paddle
