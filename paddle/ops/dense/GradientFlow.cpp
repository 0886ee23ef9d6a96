#include "paddle/ops/dense/GradientFlow.h"

#include <glog/logging.h>

#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/View.h"
#include "paddle/ops/dense/Vjp.h"
#include "paddle/tensor/Magnitudes.h"

namespace paddle {
namespace {

struct ObjectiveOp : PassThroughOp {
  explicit ObjectiveOp(float factor) : coeff(factor) {}
  bool seedsGradient() const override { return true; }
  void backward(OpContext& context) const override {
    context.run(kernel::Fill{coeff, context.inputGradient(0)});
  }

  float coeff;
};

struct IdentityOp : ViewOp, IdentityVjp {
  void forward(OpContext& context) const override { context.aliasInput(); }
  Hoisting hoisting() const override { return Hoisting::kFree; }
  OpAttributes attributes() const override { return {"identity"}; }
};

struct DetachOp : PassThroughOp {
  bool isDifferentiable(int /*input*/) const override { return false; }
  Hoisting hoisting() const override { return Hoisting::kFree; }
};

struct StopGradientOp : DetachOp {
  bool hasInexactGradient(OpContext& /*context*/) const override { return true; }
};

/// Only the backward pass clips: a gradient_layer gives the same in training as in prediction.
struct ClipGradientOp : PassThroughOp, IdentityVjp {
  ClipGradientOp(float limit, bool verbose) : threshold(limit), logs(verbose) {}

  Hoisting hoisting() const override { return logs ? Hoisting::kFixed : Hoisting::kOncePerStep; }
  bool hasInexactGradient(OpContext& /*context*/) const override { return true; }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    if (logs) {
      const Magnitudes error = Magnitudes::of(toHost(context.device(), dy.data, dy.size()));
      LOG_IF(INFO, error.largest > threshold)
          << " layer=" << context.location().name << " need clipping, max error=" << error.largest
          << " avg error=" << error.mean();
    }
    context.run(kernel::Unary{.function = fn::Clamp{.low = -threshold, .high = threshold},
                              .x = dy,
                              .y = context.inputGradient(0)});
  }

  float threshold;
  bool logs;
};

}  // namespace

Value objective(Value x, float coeff) { return emit(ObjectiveOp(coeff), {x}, x.type()); }

std::vector<Value> weightedObjectives(Graph& graph) {
  std::vector<std::pair<ValueId, float>> objectives;
  for (const Node& node : graph.nodes) {
    if (const auto* op = node.as<ObjectiveOp>())
      objectives.emplace_back(node.outputs[0], op->coeff);
  }
  std::vector<Value> weighted;
  weighted.reserve(objectives.size());
  for (const auto& [id, coeff] : objectives)
    weighted.push_back(map(fn::Linear{coeff}, {&graph, id}));
  return weighted;
}

std::vector<Objective> takeObjectives(Graph& graph) {
  std::vector<Objective> objectives;
  for (Node& node : graph.nodes) {
    const auto* op = node.as<ObjectiveOp>();
    if (!op) continue;
    objectives.push_back({{&graph, node.inputs[0]}, op->coeff, node.location});
    node.op = std::make_shared<DetachOp>();
  }
  return objectives;
}

Value identity(Value x) { return emit(IdentityOp{}, {x}, x.type()); }

Value stopGradient(Value x) { return emit(StopGradientOp{}, {x}, x.type()); }

Value clipGradient(Value x, float threshold, bool logs) {
  return emit(ClipGradientOp(threshold, logs), {x}, x.type());
}

}  // namespace paddle
