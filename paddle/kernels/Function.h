#pragma once

#include <variant>

namespace paddle {

/// Elementwise functions of one argument, such as activations. Their formulas are in
/// formulas/Functions-inl.h.
namespace fn {

struct Identity {};
struct Linear {
  float slope = 1;
  float intercept = 0;
};
struct Tanh {};
struct ScaledTanh {};
struct Relu {};
struct BoundedRelu {};
struct Exp {};
struct Sqrt {};
struct Reciprocal {};

// These two clamp their argument. Their gradient ignores the clamp.
struct Sigmoid {
  static constexpr float kLow = -40;
  static constexpr float kHigh = 13;
};
struct SoftRelu {
  static constexpr float kLow = -40;
  static constexpr float kHigh = 40;
};

/// Marks a function whose derivative cannot be computed from its output alone.
struct GradientNeedsInput {};
struct SoftSign : GradientNeedsInput {};
struct Abs : GradientNeedsInput {};
struct Square : GradientNeedsInput {};
struct Log : GradientNeedsInput {};
struct Clamp : GradientNeedsInput {
  float low = 0;
  float high = 0;
};
struct Gelu : GradientNeedsInput {};
struct GeluTanh : GradientNeedsInput {};
struct Silu : GradientNeedsInput {};

}  // namespace fn

using Function =
    std::variant<fn::Identity, fn::Linear, fn::Sigmoid, fn::Tanh, fn::ScaledTanh, fn::Relu,
                 fn::BoundedRelu, fn::SoftRelu, fn::Exp, fn::Sqrt, fn::Reciprocal, fn::SoftSign,
                 fn::Abs, fn::Square, fn::Log, fn::Clamp, fn::Gelu, fn::GeluTanh, fn::Silu>;

inline bool isIdentity(const Function& function) {
  return std::holds_alternative<fn::Identity>(function);
}

inline bool gradientNeedsInput(const Function& function) {
  return std::visit([]<class F>(F) { return std::is_base_of_v<fn::GradientNeedsInput, F>; },
                    function);
}

}  // namespace paddle
