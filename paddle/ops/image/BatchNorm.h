#pragma once

#include <optional>

#include "paddle/graph/Graph.h"

namespace paddle {

struct BatchNormSettings {
  enum class Statistics {
    kBatchAndUpdate,  // Those of the batch, which also update the moving averages.
    kBatchOnly,       // Those of the batch.
    kMoving,          // The moving averages.
  };

  int64_t channels = 1;
  Statistics statistics = Statistics::kBatchAndUpdate;
  float epsilon = 0;
  float kept = 0;  // The weight of the old moving averages in each update.
};

/// Each has one element for each channel.
struct BatchNormParameters {
  Value scale;
  Value movingMean;
  Value movingVariance;
  std::optional<Value> shift;
};

/// Batch normalization (Ioffe and Szegedy, 2015): scale · (x − mean) / √(variance + epsilon) +
/// shift, with each channel's mean and variance over all rows and pixels. Takes and returns NCHW.
Value batchNorm(Value x, const BatchNormParameters& parameters, const BatchNormSettings& settings);

/// Batch norm on NHWC images. `fuseImageOps` may add a residual and a ReLU. Rows are not
/// independent, so it is never hoisted out of a recurrent group.
struct BatchNormOp : Op {
  enum Input { kX, kScale, kMovingMean, kMovingVariance };

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool isDifferentiable(int input) const override {
    return input != kMovingMean && input != kMovingVariance;
  }
  OpAttributes attributes() const override;

  BatchNormSettings settings;
  std::optional<int> shift;  // Indices into the node's inputs.
  std::optional<int> residual;
  bool rectifies = false;
};

}  // namespace paddle
