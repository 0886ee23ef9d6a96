#pragma once

#include "paddle/graph/OpAttributes.h"

namespace paddle {

class OpContext;

/// Whether an op in a recurrent group may run outside the loop, on the rows of all steps at once.
enum class Hoisting {
  kFixed,
  kOncePerStep,  // Rows are independent, but one that several steps read needs a run for each.
  kFree,         // Rows are independent, and the gradient is linear in that of the output.
};

/// A computation with a gradient. It holds only its settings, so that every thread and time step
/// can share it; what belongs to one run is in the OpContext.
class Op {
 public:
  virtual ~Op() = default;

  virtual void forward(OpContext& context) const = 0;

  /// Called only if some output has a gradient. It must write one for each input that it passes
  /// gradients to and that wants one, and there is at least one such input.
  virtual void backward(OpContext& /*context*/) const {}

  virtual bool passesGradientTo(int /*input*/) const { return true; }

  /// Whether the backward pass begins here. Such an op takes no gradient at its output.
  virtual bool seedsGradient() const { return false; }

  /// Whether, for the values of the last forward pass, the gradient is deliberately not the
  /// derivative. Only --job=checkgrad asks.
  virtual bool hasInexactGradient(OpContext& /*context*/) const { return false; }

  /// Whether output 0 is input 0 itself, in the same memory.
  virtual bool aliasesInput() const { return false; }

  /// Whether, in some batches, it hands input 0 on through `OpContext::bypass`.
  virtual bool mayBeBypassed() const { return false; }

  virtual Hoisting hoisting() const { return Hoisting::kFixed; }

  /// Asked only of a graph for testing, on which no pass but `fuseLinear` has run.
  virtual OpAttributes attributes() const { return {}; }
};

/// An op whose row i depends only on row i of each input, and on parameters.
struct RowWiseOp : Op {
  Hoisting hoisting() const override { return Hoisting::kFree; }
};

}  // namespace paddle
