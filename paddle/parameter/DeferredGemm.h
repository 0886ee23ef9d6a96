#pragma once

#include <span>

#include "paddle/kernels/RowStack.h"

// A weight's gradient is the GEMM dW = Xᵀ · dY. A sum of such GEMMs is one GEMM of their stacked
// rows, so it can pay to keep X and dY and multiply later. `Gradient::addGemm` says when it does.

namespace paddle {

struct Node;

/// The operands of dW = xᵀ · dy.
struct GradientFactors {
  ConstMatrix x;
  ConstMatrix dy;

  int64_t gradientSize() const { return x.cols * dy.cols; }
};

/// Which op's use of a weight, in the step of a loop. Outside loops the node is null.
struct LoopUse {
  const Node* node = nullptr;
  int input = 0;

  bool operator==(const LoopUse&) const = default;
};

/// A weight-gradient GEMM that is yet to run: copies of its factors, stacked by rows.
class DeferredGemm {
 public:
  /// `offset` is where its dW starts among the parameter's elements.
  explicit DeferredGemm(Device& device, LoopUse use = {}, int64_t offset = 0)
      : use_(use), offset_(offset), x_(device), dy_(device) {}

  const LoopUse& use() const { return use_; }
  int64_t offset() const { return offset_; }
  int64_t rows() const { return x_.matrix().rows; }
  GradientFactors factors() const { return {x_.matrix(), dy_.matrix()}; }

  /// `nonTemporal` is for factors that other threads will read.
  void append(const GradientFactors& factors, bool nonTemporal = false) {
    x_.append(factors.x, nonTemporal);
    dy_.append(factors.dy, nonTemporal);
  }
  /// Keeps the memory.
  void clear() {
    x_.clear();
    dy_.clear();
  }

 private:
  LoopUse use_;
  int64_t offset_;
  RowStack x_;
  RowStack dy_;
};

/// Computes `rows` of dw = Xᵀ · dY as one GEMM, where X and dY are the `parts` stacked in order.
/// All rows of a single part are computed in place. Anything else is first packed in `workspace`.
void weightGradientGemm(std::span<const GradientFactors> parts, Range rows, const OutputView& dw,
                        Device& device, DeferredGemm* workspace = nullptr);

/// All of dw, which consists of `blocks` laid end to end. A GRU's weight has two, and others one.
void blockGradientGemms(std::span<const GradientFactors> blocks, OutputView dw, Device& device);

}  // namespace paddle
