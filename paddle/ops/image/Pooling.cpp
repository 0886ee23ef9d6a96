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

Value poolGradient(Value dy, Value x, Value y, const PoolingShape& shape) {
  return emit(PoolGradientOp(shape), {dy, x, y}, dy.type().dense(x.width()));
}

OpAttributes attributesOfLinearized(const char* name, const PoolingShape& shape) {
  return {name,
          {{"window", shape.window},
           {"channels", shape.channels},
           {"is_max", shape.takesMax()},
           {"first_only", shape.rule == PoolingShape::Rule::kFirstMax},
           {"count_include_pad", shape.rule == PoolingShape::Rule::kAverageOfWindow}}};
}

/// Pools a tangent with the weights that the pooling y = pool(x) gave to x: its Jacobian-vector
/// product. This op and PoolGradientOp are each other's gradient.
struct PoolTangentOp : RowWiseOp, HasVjp {
  enum Input { kTangent, kX, kY };

  explicit PoolTangentOp(const PoolingShape& own) : shape(own) {}

  void forward(OpContext& context) const override {
    context.run(kernel::PoolTangent{shape, context.matrix(kX), context.matrix(kY),
                                    context.matrix(kTangent), storeIn(context.newOutput())});
  }
  void backward(OpContext& context) const override {
    context.run(kernel::PoolGradient{shape, context.matrix(kX), context.matrix(kY),
                                     context.outputGradient(), context.inputGradient(kTangent)});
  }
  void vjp(VjpContext& context) const override {
    context.addGradient(kTangent, poolGradient(context.outputGradient(), context.input(kX),
                                               context.input(kY), shape));
  }
  bool isDifferentiable(int input) const override { return input == kTangent; }
  OpAttributes attributes() const override { return attributesOfLinearized("pool_tangent", shape); }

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

void PoolOp::vjp(VjpContext& context) const {
  context.addGradient(
      0, poolGradient(context.outputGradient(), context.input(0), context.output(), shape));
}

OpAttributes PoolOp::attributes() const {
  return {"pool",
          {{"window", shape.window},
           {"channels", shape.channels},
           {"is_max", shape.takesMax()},
           {"count_include_pad", shape.rule == PoolingShape::Rule::kAverageOfWindow}}};
}

void PoolGradientOp::forward(OpContext& context) const {
  context.run(kernel::PoolGradient{shape, context.matrix(kX), context.matrix(kY),
                                   context.matrix(kDy), storeIn(context.newOutput())});
}

void PoolGradientOp::backward(OpContext& context) const {
  context.run(kernel::PoolTangent{shape, context.matrix(kX), context.matrix(kY),
                                  context.outputGradient(), context.inputGradient(kDy)});
}

void PoolGradientOp::vjp(VjpContext& context) const {
  const Value tangent = context.outputGradient();
  const Value y = context.input(kY);
  context.addGradient(kDy, emit(PoolTangentOp(shape), {tangent, context.input(kX), y},
                                tangent.type().dense(y.width())));
}

OpAttributes PoolGradientOp::attributes() const {
  return attributesOfLinearized("pool_gradient", shape);
}

}  // namespace paddle
