#pragma once

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Gemm.h"

namespace paddle {

/// A parameter as the b of a GEMM that an op repeats `steps` times. If that is often, or the op is
/// itself in a loop, the CPU packs it once for the batch, and not in every call.
class PackedWeight {
 public:
  PackedWeight(OpContext& context, const ConstMatrix& weight, bool transposed, int64_t steps = 1);

  /// The kernel for c = a · weight, or a · weightᵀ.
  kernel::Gemm gemm(const ConstMatrix& a, const OutputView& c) const {
    return {.a = a,
            .b = weight_,
            .transposeB = transposed_,
            .c = c,
            .packedB = packed_,
            .isInLoop = isInLoop_};
  }
  void multiply(const ConstMatrix& a, const OutputView& c) const { context_.run(gemm(a, c)); }

 private:
  OpContext& context_;
  ConstMatrix weight_;
  bool transposed_;
  bool isInLoop_;
  const float* packed_ = nullptr;
};

}  // namespace paddle
