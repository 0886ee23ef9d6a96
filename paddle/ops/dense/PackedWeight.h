#pragma once

#include <optional>

#include "paddle/graph/OpContext.h"

namespace paddle {

/// A parameter as the right side of a product that an op repeats `steps` times. If that is often,
/// or the op itself is in a loop, the CPU packs it once for the batch, which a BLAS would do every
/// time.
class PackedWeight {
 public:
  PackedWeight(OpContext& context, const ConstMatrix& weight, bool transposed, int64_t steps = 1);

  void multiply(const ConstMatrix& a, const OutputView& c) const;

 private:
  OpContext& context_;
  ConstMatrix weight_;
  bool transposed_;
  std::optional<ConstMatrix> panels_;
};

}  // namespace paddle
