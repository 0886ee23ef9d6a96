#pragma once

#include "paddle/graph/Graph.h"

// Reverse-mode differentiation of the graph itself, while it is being built. An op's `backward`
// computes a gradient; its `vjp` (vector-Jacobian product) adds ops that compute the same gradient
// in the forward pass. Those ops have both rules too, so the result can be trained through, and
// differentiated again.

namespace paddle {

/// Whether any chain of ops leads from `input` to `output`, differentiable or not.
bool dependsOn(Value output, Value input);

/// The derivative of the sum of all elements of `output` by `input`, with the shape and sequence
/// offsets of `input`. Fails if a path between them has an op that is no `HasVjp`.
Value gradientOf(Value output, Value input);

/// A node's values, for its op's `vjp`.
class VjpContext {
 public:
  VjpContext(Node node, Value outputGradient, const std::vector<bool>& varies,
             std::vector<std::vector<Value>>& gradients)
      : node_(std::move(node)), dy_(outputGradient), varies_(varies), gradients_(gradients) {}

  int inputCount() const { return static_cast<int>(node_.inputs.size()); }
  Value input(int i) const { return {dy_.graph, node_.inputs[i]}; }
  Value output() const { return {dy_.graph, node_.outputs[0]}; }
  Value outputGradient() const { return dy_; }

  /// Whether input i depends on the value that the derivative is by. A parameter never does. An op
  /// with one differentiable input, apart from parameters, need not ask.
  bool needsGradient(int i) const { return varies_[node_.inputs[i]]; }
  void addGradient(int i, Value gradient) { gradients_[node_.inputs[i]].push_back(gradient); }

  /// For settings that the op's rule does not cover.
  [[noreturn]] void refuse() const;

 private:
  Node node_;  // A copy, since new nodes move the graph's.
  Value dy_;
  const std::vector<bool>& varies_;
  std::vector<std::vector<Value>>& gradients_;
};

/// A second base class, for the ops that `gradientOf` passes through.
struct HasVjp {
  /// Adds a gradient for each input that needs one and `isDifferentiable`, made only of ops that
  /// are a HasVjp. It is called before any pass, so nothing is fused into the op.
  virtual void vjp(VjpContext& context) const = 0;

 protected:
  ~HasVjp() = default;
};

/// For an op whose output is input 0, or that plus a parameter.
struct IdentityVjp : HasVjp {
  void vjp(VjpContext& context) const override { context.addGradient(0, context.outputGradient()); }

 protected:
  ~IdentityVjp() = default;
};

/// For an op whose output is constant, or is so between steps.
struct ZeroVjp : HasVjp {
  void vjp(VjpContext& /*context*/) const override {}

 protected:
  ~ZeroVjp() = default;
};

}  // namespace paddle
