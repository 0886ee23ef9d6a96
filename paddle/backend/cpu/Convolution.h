#pragma once

#include "paddle/kernels/Convolution.h"

// The CPU's convolution algorithms. Convolution.cpp chooses between them.

namespace paddle::cpu {

/// Applies the bias and the function to finished pixels of y, counted over all images.
void runEpilogue(const kernel::Convolve& kernel, Range pixels);

/// For any shape.
namespace implicit_gemm {
void run(const kernel::Convolve& kernel);
void run(const kernel::ConvolutionWeightGradient& kernel);
}  // namespace implicit_gemm

/// For a group for each channel, with one filter each.
namespace depthwise {
void run(const kernel::Convolve& kernel);
void run(const kernel::ConvolutionWeightGradient& kernel);
}  // namespace depthwise

/// For 2-D images and filters of 3 × 3 or 5 × 5, without groups, dilation or stride. There must be
/// at least one image.
namespace winograd {
inline constexpr int kTileSide = 4;
void run(const kernel::Convolve& kernel);
void run(const kernel::ConvolutionWeightGradient& kernel);
}  // namespace winograd

}  // namespace paddle::cpu
