#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"
#include "paddle/kernels/ImageShapes.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {

struct ConvolutionSettings {
  ConvolutionShape shape;
  /// A transposed convolution maps the shape's output to its input.
  bool isTransposed = false;
  /// Each image has its own weights, in the same row of the second input (v1's conv_operator).
  bool hasWeightsPerImage = false;

  int64_t inputChannels() const { return isTransposed ? shape.filters : shape.channels; }
  int64_t outputChannels() const { return isTransposed ? shape.channels : shape.filters; }
  int64_t inputSize() const { return isTransposed ? shape.outputSize() : shape.inputSize(); }
  int64_t outputSize() const { return isTransposed ? shape.inputSize() : shape.outputSize(); }
};

/// A 2-D or 3-D convolution, which may be grouped, dilated or transposed. Takes and returns NCHW.
Value convolution(Value x, Value weights, const ConvolutionSettings& settings);

/// activation(convolution + bias) on NHWC images. `fuseImageOps` adds the bias and the activation.
struct ConvolutionOp : Op, HasVjp {
  enum Input { kX, kWeights, kBias };

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  void vjp(VjpContext& context) const override;
  Hoisting hoisting() const override { return isHoistable ? Hoisting::kFree : Hoisting::kFixed; }
  OpAttributes attributes() const override;

  ConvolutionSettings settings;
  /// False if the shared weights are computed, since hoisting would treat them as rows of samples.
  bool isHoistable = false;
  bool keepsTies = false;  // Set by `preserveMaxPoolTies`.
  bool hasBias = false;
  Function activation;
};

}  // namespace paddle
