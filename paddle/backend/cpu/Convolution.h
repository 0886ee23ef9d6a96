#pragma once

#include "paddle/kernels/Convolution.h"

// The CPU's convolution algorithms. Convolution.cpp chooses between them.

namespace paddle::cpu {

/// For any shape.
namespace onednn {
void run(const kernel::Convolve& kernel);
void run(const kernel::ConvolutionWeightGradient& kernel);
}  // namespace onednn

/// For 2-D images and filters of 3 × 3 or 5 × 5, without groups, dilation or stride. There must be
/// at least one image.
namespace winograd {
inline constexpr int kTileSide = 4;
void run(const kernel::Convolve& kernel);
void run(const kernel::ConvolutionWeightGradient& kernel);
}  // namespace winograd

}  // namespace paddle::cpu
