#include "paddle/ops/dense/Derivatives.h"

#include <numbers>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {
namespace {

/// 1 / √(2π)
constexpr float kNormalPeak = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;

/// GELU′(x) = Φ(x) + x φ(x). It is an op because no other op gives Φ. Its own derivative is
/// (2 − x²) φ(x).
struct GeluDerivativeOp : RowWiseOp, HasVjp {
  static constexpr fn::Linear kExponent{-0.5};
  static constexpr fn::Linear kFactor{-kNormalPeak, 2 * kNormalPeak};

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(0);
    const Matrix y = context.newOutput();
    context.run(kernel::Fill{1, storeIn(y)});
    context.run(
        kernel::UnaryGradient{.function = fn::Gelu{}, .x = x, .y = x, .dy = y, .dx = storeIn(y)});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(0);
    const Matrix dy = context.outputGradient();
    const Matrix factor = context.scratch(x.rows, x.cols);
    const Matrix bell = context.scratch(x.rows, x.cols);
    const auto apply = [&](const Function& function, const ConstMatrix& from, const Matrix& to) {
      context.run(kernel::Unary{.function = function, .x = from, .y = storeIn(to)});
    };
    apply(fn::Square{}, x, factor);
    apply(kExponent, factor, bell);
    apply(fn::Exp{}, bell, bell);
    apply(kFactor, factor, factor);
    context.run(kernel::Multiply{dy, bell, storeIn(dy)});
    context.run(kernel::Multiply{dy, factor, context.inputGradient(0)});
  }

  void vjp(VjpContext& context) const override {
    const Value square = map(fn::Square{}, context.input(0));
    const Value scaled = context.outputGradient() * map(fn::Exp{}, map(kExponent, square));
    context.addGradient(0, scaled * map(kFactor, square));
  }

  OpAttributes attributes() const override { return {"gelu_derivative"}; }
};

/// The formulas of kernels/formulas/Functions-inl.h. Those that read only y let the function be
/// fused into the op that computes x.
struct DerivativeBuilder {
  static Value line(float slope, Value z, float intercept = 0) {
    return map(fn::Linear{slope, intercept}, z);
  }
  static Value square(Value z) { return map(fn::Square{}, z); }
  static Value reciprocal(Value z) { return map(fn::Reciprocal{}, z); }

  /// 1 where z is above `low` and below `high`, or if `isClosed` equal to one of them.
  static Value isBetween(Value z, float low, float high, bool isClosed) {
    const Value isAboveLow = greaterThan(z, low, isClosed);
    return isAboveLow - greaterThan(z, high, !isClosed);
  }

  /// The derivative of x · (1 + tanh u) / 2, given u and x · u′. Unlike the clamped sigmoid, tanh
  /// saturates exactly, so a large x does not magnify what is left of 1 − tanh².
  static Value ofGated(Value u, Value xTimesSlope) {
    const Value t = map(fn::Tanh{}, u);
    const Value gateTerm = line(-0.5, square(t), 0.5) * xTimesSlope;
    return gateTerm + line(0.5, t, 0.5);
  }

  Value operator()(fn::Identity /*f*/) const { return fullLike(y, y.width(), 1); }
  Value operator()(fn::Linear f) const { return fullLike(y, y.width(), f.slope); }
  Value operator()(fn::Sigmoid /*f*/) const { return y * line(-1, y, 1); }
  Value operator()(fn::Tanh /*f*/) const { return line(-1, square(y), 1); }
  Value operator()(fn::ScaledTanh /*f*/) const {
    constexpr float kScale = 1.7159F;
    return line(-2 / (3 * kScale), square(y), 2 * kScale / 3);
  }
  Value operator()(fn::Relu /*f*/) const { return greaterThan(y, 0); }
  Value operator()(fn::BoundedRelu /*f*/) const { return isBetween(y, 0, 24, false); }
  Value operator()(fn::SoftRelu /*f*/) const { return map(fn::Sigmoid{}, x); }
  Value operator()(fn::Exp /*f*/) const { return y; }
  Value operator()(fn::Sqrt /*f*/) const {
    const Value isPositive = greaterThan(y, 0);
    const Value inverse = reciprocal(y + line(-1, isPositive, 1));  // It is 1 where y is 0.
    return inverse * line(0.5, isPositive);
  }
  Value operator()(fn::Reciprocal /*f*/) const { return line(-1, square(y)); }
  Value operator()(fn::SoftSign /*f*/) const {
    return square(reciprocal(line(1, map(fn::Abs{}, x), 1)));
  }
  Value operator()(fn::Abs /*f*/) const {
    const Value isPositive = greaterThan(x, 0);
    return isPositive - greaterThan(line(-1, x), 0);
  }
  Value operator()(fn::Square /*f*/) const { return line(2, x); }
  Value operator()(fn::Log /*f*/) const { return reciprocal(x); }
  Value operator()(fn::Clamp f) const { return isBetween(x, f.low, f.high, true); }
  Value operator()(fn::Gelu /*f*/) const { return emit(GeluDerivativeOp{}, {x}, x.type()); }
  Value operator()(fn::GeluTanh /*f*/) const {
    constexpr float kLinear = 2 * kNormalPeak;
    constexpr float kCubic = 0.044715F * kLinear;
    const Value squared = square(x);
    const Value u = x * line(kCubic, squared, kLinear);
    return ofGated(u, x * line(3 * kCubic, squared, kLinear));
  }
  Value operator()(fn::Silu /*f*/) const {
    const Value half = line(0.5, x);
    return ofGated(half, half);
  }

  Value x;
  Value y;
};

}  // namespace

Value derivativeOf(const Function& function, Value x, Value y) {
  return std::visit(DerivativeBuilder{x, y}, function);
}

}  // namespace paddle
