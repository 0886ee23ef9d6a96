#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Window.h"

namespace paddle {

/// The images, given and returned, have their channels first. Padding takes no part, and a window
/// that lies wholly outside the image gives 0.
Value pool(Value x, const PoolingShape& shape);

/// For each output of the max pooling that this layer made, the number of the first cell that has
/// the maximum. Empty if it made none.
std::optional<Value> maxPoolIndices(Graph& graph, const std::string& layer);

/// Its images have their channels last.
struct PoolOp : RowWiseOp {
  explicit PoolOp(const PoolingShape& own) : shape(own) {}

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  OpAttributes attributes() const override;

  PoolingShape shape;
};

}  // namespace paddle
