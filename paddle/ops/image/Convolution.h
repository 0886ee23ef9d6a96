#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"
#include "paddle/kernels/Window.h"

namespace paddle {

struct ConvolutionSettings {
  ConvolutionShape shape;
  /// It goes from the shape's output to its input, as the gradient of the plain form does.
  bool isTransposed = false;
  /// Each image has weights of its own, in the same row of the second input.
  bool hasWeightsPerImage = false;

  int64_t inputChannels() const { return isTransposed ? shape.filters : shape.channels; }
  int64_t outputChannels() const { return isTransposed ? shape.channels : shape.filters; }
  int64_t inputSize() const { return isTransposed ? shape.outputSize() : shape.inputSize(); }
  int64_t outputSize() const { return isTransposed ? shape.inputSize() : shape.outputSize(); }
};

/// The images, given and returned, have their channels first.
Value convolution(Value x, Value weights, const ConvolutionSettings& settings);

/// activation(convolution + bias) of channels-last images. `fuseImageOps` adds the last two.
struct ConvolutionOp : Op {
  enum Input { kX, kWeights, kBias };

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  Hoisting hoisting() const override { return isHoistable ? Hoisting::kFree : Hoisting::kFixed; }
  OpAttributes attributes() const override;

  ConvolutionSettings settings;
  bool isHoistable = false;  // Not if shared weights are computed: a loop would take them for rows.
  bool keepsTies = false;    // Set by `preserveMaxPoolTies`.
  bool hasBias = false;
  Function activation;
};

}  // namespace paddle
