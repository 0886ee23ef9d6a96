#include "paddle/ops/image/Pooling.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Pooling.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

struct MaxPoolIndicesOp : RowWiseOp {
  explicit MaxPoolIndicesOp(const PoolingShape& own) : shape(own) {}

  void forward(OpContext& context) const override {
    context.run(kernel::PoolMask{shape, context.matrix(0), context.newOutput()});
  }
  bool isDifferentiable(int /*input*/) const override { return false; }

  PoolingShape shape;
};

/// Takes NHWC and returns NCHW.
template <class PoolingOp>
Value emitPooling(Value x, const PoolingShape& shape) {
  const TensorType type = x.type().dense(shape.window.outputPixels() * shape.channels);
  return toNchw(emit(PoolingOp(shape), {x}, type), shape.channels);
}

}  // namespace

Value pool(Value x, const PoolingShape& shape) {
  return emitPooling<PoolOp>(toNhwc(x, shape.channels), shape);
}

std::optional<Value> maxPoolIndices(Graph& graph, const std::string& layer) {
  for (const Node& node : graph.nodes) {
    const auto* op = node.as<PoolOp>();
    if (op && op->shape.takesMax() && node.location.name == layer)
      return emitPooling<MaxPoolIndicesOp>({&graph, node.inputs[0]}, op->shape);
  }
  return std::nullopt;
}

void PoolOp::forward(OpContext& context) const {
  context.run(kernel::Pool{shape, context.matrix(0), context.newOutput()});
}

void PoolOp::backward(OpContext& context) const {
  context.run(kernel::PoolGradient{shape, context.matrix(0), context.output(),
                                   context.outputGradient(), context.inputGradient(0)});
}

OpAttributes PoolOp::attributes() const {
  return {"pool",
          {{"window", shape.window},
           {"channels", shape.channels},
           {"is_max", shape.takesMax()},
           {"count_include_pad", shape.rule == PoolingShape::Rule::kAverageOfWindow}}};
}

}  // namespace paddle
