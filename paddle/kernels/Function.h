#pragma once

#include <variant>

namespace paddle {

/// Functions of one number. Their formulas are in formulas/Functions-inl.h.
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

// These two clamp their argument, and their gradient takes no notice of that.
struct Sigmoid {
  static constexpr float kLow = -40;
  static constexpr float kHigh = 13;
};
struct SoftRelu {
  static constexpr float kLow = -40;
  static constexpr float kHigh = 40;
};

/// Marks a function whose derivative cannot be told from its value.
struct KeepsArgument {};
struct SoftSign : KeepsArgument {};
struct Abs : KeepsArgument {};
struct Square : KeepsArgument {};
struct Log : KeepsArgument {};
struct Clamp : KeepsArgument {
  float low = 0;
  float high = 0;
};

}  // namespace fn

using Function =
    std::variant<fn::Identity, fn::Linear, fn::Sigmoid, fn::Tanh, fn::ScaledTanh, fn::Relu,
                 fn::BoundedRelu, fn::SoftRelu, fn::Exp, fn::Sqrt, fn::Reciprocal, fn::SoftSign,
                 fn::Abs, fn::Square, fn::Log, fn::Clamp>;

inline bool isIdentity(const Function& function) {
  return std::holds_alternative<fn::Identity>(function);
}

inline bool keepsArgument(const Function& function) {
  return std::visit([]<class F>(F) { return std::is_base_of_v<fn::KeepsArgument, F>; }, function);
}

}  // namespace paddle
