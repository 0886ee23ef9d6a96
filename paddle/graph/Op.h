#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "paddle/kernels/Function.h"
#include "paddle/kernels/ImageShapes.h"

namespace paddle {

class OpContext;

/// An op's name and settings, for ONNX export. python/paddle/export has a function of the same name
/// for each, which takes the settings as keyword arguments.
struct OpAttributes {
  using Setting = std::variant<int64_t, float, std::string, std::vector<int64_t>,
                               std::vector<float>, Function, Window>;
  using Settings = std::map<std::string, Setting>;

  std::string name;  // Empty if the op cannot be exported.
  Settings settings;
};

/// Whether an op in a recurrent group may be hoisted out of the loop, to run once on the rows of
/// all steps.
enum class Hoisting {
  kFixed,
  kOncePerStep,  // Rows are independent, but one that several steps read needs a run for each.
  kFree,         // Rows are independent, and the gradient is linear in that of the output.
};

/// A differentiable operation. It holds only its settings, so that all replicas and time steps can
/// share it. The tensors and state of one run are in the OpContext.
class Op {
 public:
  virtual ~Op() = default;

  virtual void forward(OpContext& context) const = 0;

  /// Called only if some output has a gradient and some input needs one. It must write a gradient
  /// for each input that needs one and `isDifferentiable`.
  virtual void backward(OpContext& /*context*/) const {}

  /// With respect to that input.
  virtual bool isDifferentiable(int /*input*/) const { return true; }

  /// Whether the gradient that it gives its input is mostly zeros, as that of a maximum is.
  virtual bool givesSparseGradient() const { return false; }

  /// Whether the backward pass begins here, as at a loss. Such an op has no output gradient.
  virtual bool seedsGradient() const { return false; }

  /// Whether, for the values of the last forward pass, the gradient is deliberately not the
  /// derivative, as under gradient clipping. Only --job=checkgrad asks.
  virtual bool hasInexactGradient(OpContext& /*context*/) const { return false; }

  /// Whether output 0 is input 0 itself, in the same memory.
  virtual bool aliasesInput() const { return false; }

  /// Whether it may call `OpContext::bypass` in some batches.
  virtual bool mayBeBypassed() const { return false; }

  virtual Hoisting hoisting() const { return Hoisting::kFixed; }

  /// Called only on an inference graph, on which no pass but `fuseLinear` has run.
  virtual OpAttributes attributes() const { return {}; }
};

/// An op whose row i depends only on row i of each input, and on parameters.
struct RowWiseOp : Op {
  Hoisting hoisting() const override { return Hoisting::kFree; }
};

}  // namespace paddle
