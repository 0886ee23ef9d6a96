#pragma once

#include "paddle/kernels/Convolution.h"

// The ways to convolve on the CPU, between which Convolution.cpp chooses.

namespace paddle::cpu {

/// For any shape.
namespace onednn {
void run(const kernel::Convolve& kernel);
void run(const kernel::ConvolutionWeightGradient& kernel);
}  // namespace onednn

/// For one or more flat images and filters of 3 × 3 or 5 × 5, without groups, dilation or stride.
namespace winograd {
inline constexpr int kTileSide = 4;
void run(const kernel::Convolve& kernel);
void run(const kernel::ConvolutionWeightGradient& kernel);
}  // namespace winograd

}  // namespace paddle::cpu
