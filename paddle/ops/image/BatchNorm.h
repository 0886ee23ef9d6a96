#pragma once

#include <optional>

#include "paddle/graph/Graph.h"

namespace paddle {

struct BatchNormSettings {
  enum class Statistics {
    kBatchAndUpdate,  // Those of the batch, which also go into the moving averages.
    kBatchOnly,       // Those of the batch.
    kMoving,          // The moving averages. There is then no backward pass.
  };

  int64_t channels = 1;
  Statistics statistics = Statistics::kBatchAndUpdate;
  float epsilon = 0;
  float kept = 0;  // Of the moving averages, in each update.
};

/// Each has a number for every channel.
struct BatchNormParameters {
  Value scale;
  Value movingMean;
  Value movingVariance;
  std::optional<Value> shift;
};

/// scale · (x − mean) / √(variance + epsilon) + shift, with the mean and variance of each channel
/// over all rows and cells. The images, given and returned, have their channels first.
Value batchNorm(Value x, const BatchNormParameters& parameters, const BatchNormSettings& settings);

/// Its images have their channels last. `fuseImageOps` adds the residual and the ReLU. It mixes
/// rows, so in a recurrent group it stays in the loop.
struct BatchNormOp : Op {
  enum Input { kX, kScale, kMovingMean, kMovingVariance };

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool passesGradientTo(int input) const override {
    return input != kMovingMean && input != kMovingVariance;
  }
  OpAttributes attributes() const override;

  BatchNormSettings settings;
  std::optional<int> shift;  // By their places among the node's inputs.
  std::optional<int> residual;
  bool rectifies = false;
};

}  // namespace paddle
