#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/ImageShapes.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {

/// Max or average pooling, in 2-D or 3-D. Padding is not part of a maximum or a sum, and a window
/// that lies wholly outside the image gives 0. Takes and returns NCHW.
Value pool(Value x, const PoolingShape& shape);

/// For each output of the named layer's max pooling, the index of the first pixel that has the
/// maximum (v1's "mask" output). Empty if the layer is no max pooling.
std::optional<Value> maxPoolIndices(Graph& graph, const std::string& layer);

/// Pooling on NHWC images.
struct PoolOp : RowWiseOp, HasVjp {
  explicit PoolOp(const PoolingShape& own) : shape(own) {}

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  void vjp(VjpContext& context) const override;
  OpAttributes attributes() const override;

  PoolingShape shape;
};

/// The backward pass of a pooling y = pool(x), as an op. It is linear in dy, and x and y only say
/// where the maxima are.
struct PoolGradientOp : RowWiseOp, HasVjp {
  enum Input { kDy, kX, kY };

  explicit PoolGradientOp(const PoolingShape& own) : shape(own) {}

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  void vjp(VjpContext& context) const override;
  bool isDifferentiable(int input) const override { return input == kDy; }
  OpAttributes attributes() const override;

  PoolingShape shape;
};

}  // namespace paddle
