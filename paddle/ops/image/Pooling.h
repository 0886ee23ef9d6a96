#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/ImageShapes.h"

namespace paddle {

/// Max or average pooling, in 2-D or 3-D. Padding is not part of a maximum or a sum, and a window
/// that lies wholly outside the image gives 0. Takes and returns NCHW.
Value pool(Value x, const PoolingShape& shape);

/// For each output of the named layer's max pooling, the index of the first pixel that has the
/// maximum (v1's "mask" output). Empty if the layer is no max pooling.
std::optional<Value> maxPoolIndices(Graph& graph, const std::string& layer);

/// Pooling on NHWC images.
struct PoolOp : RowWiseOp {
  explicit PoolOp(const PoolingShape& own) : shape(own) {}

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  OpAttributes attributes() const override;

  PoolingShape shape;
};

}  // namespace paddle
