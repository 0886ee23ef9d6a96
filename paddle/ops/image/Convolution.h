#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"
#include "paddle/kernels/Window.h"

namespace paddle {

struct Convolution {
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
Value convolve(Value x, Value weights, const Convolution& form);

/// activation(convolution + bias) of channels-last images. `fuseImageOps` adds the last two.
struct ConvolutionOp : Op {
  enum Input { kX, kWeights, kBias };

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  Hoisting hoisting() const override { return canMove ? Hoisting::kFree : Hoisting::kFixed; }
  OpAttributes attributes() const override;

  Convolution form;
  bool canMove = false;    // Not if shared weights are computed: a loop would take them for rows.
  bool keepsTies = false;  // Set by `protectTies`.
  bool hasBias = false;
  Function activation;
};

}  // namespace paddle
