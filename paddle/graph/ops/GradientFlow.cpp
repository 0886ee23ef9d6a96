#include "paddle/graph/ops/GradientFlow.h"

#include <glog/logging.h>

#include <numeric>

#include "paddle/graph/OpContext.h"
#include "paddle/graph/ops/Elementwise.h"
#include "paddle/math/ColumnText.h"
#include "paddle/math/Magnitudes.h"
#include "paddle/math/kernels/Elementwise.h"

namespace paddle {
namespace {

struct PassThroughOp : Op {
  void forward(OpContext& context) const override { context.aliasInput(); }
  bool aliasesInput() const override { return true; }
  OpForm exportForm() const override { return {"same"}; }
};

struct ObjectiveOp : PassThroughOp {
  explicit ObjectiveOp(float factor) : coeff(factor) {}
  bool startsGradient() const override { return true; }
  void backward(OpContext& context) const override {
    context.run(kernel::Fill{coeff, context.inputGradient(0)});
  }

  float coeff;
};

struct CopyWithoutGradientOp : PassThroughOp {
  bool passesGradientTo(int /*input*/) const override { return false; }
  Mobility mobility() const override { return Mobility::kFree; }
};

struct StopGradientOp : CopyWithoutGradientOp {
  bool departsFromDerivative(OpContext& /*context*/) const override { return true; }
};

struct ClipGradientOp : PassThroughOp {
  ClipGradientOp(float limit, bool verbose) : threshold(limit), logs(verbose) {}

  Mobility mobility() const override { return logs ? Mobility::kFixed : Mobility::kOncePerStep; }
  bool departsFromDerivative(OpContext& /*context*/) const override { return true; }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    if (logs) {
      const Magnitudes error = Magnitudes::of(toHost(context.device(), dy.data, dy.size()));
      LOG_IF(INFO, error.largest > threshold)
          << " layer=" << context.origin().name << " need clipping, max error=" << error.largest
          << " avg error=" << error.mean();
    }
    context.run(kernel::Map{.function = fn::Clamp{.low = -threshold, .high = threshold},
                            .x = dy,
                            .y = context.inputGradient(0)});
  }

  float threshold;
  bool logs;
};

struct LogStatisticsOp : PassThroughOp {
  void forward(OpContext& context) const override {
    context.aliasInput();
    const std::vector<float> values = context.inputOnHost(0).values;
    if (values.empty()) return;
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double variance = 0;
    for (const float x : values) variance += (x - mean) * (x - mean) / count;
    const auto [least, most] = std::ranges::minmax(values);
    // v1 calls the variance "std".
    LOG(INFO) << "The output state of " << context.origin().name << ": mean=" << mean
              << ", std=" << variance << ", min=" << least << ", max=" << most;
  }
  bool passesGradientTo(int /*input*/) const override { return false; }
};

struct LogGradientOp : PassThroughOp {
  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    LOG(INFO) << "layer=" << context.origin().name << " grad matrix:\n"
              << matrixText(toHost(context.device(), dy.data, dy.size()), dy.cols);
    context.run(kernel::Map{.x = dy, .y = context.inputGradient(0)});
  }
};

struct WithIdsOp : StopGradientOp {
  Mobility mobility() const override { return Mobility::kFixed; }
};

struct RequireSameRowsOp : Op {
  void forward(OpContext& context) const override { context.newOutput(); }
  bool passesGradientTo(int /*input*/) const override { return false; }
};

}  // namespace

Value objective(Value x, float coeff) { return emit(ObjectiveOp(coeff), {x}, x.type()); }

std::vector<Value> objectiveTerms(Graph& graph) {
  std::vector<std::pair<ValueId, float>> objectives;
  for (const Node& node : graph.nodes) {
    if (const auto* op = node.as<ObjectiveOp>())
      objectives.emplace_back(node.outputs[0], op->coeff);
  }
  std::vector<Value> terms;
  terms.reserve(objectives.size());
  for (const auto& [id, coeff] : objectives) terms.push_back(map(fn::Linear{coeff}, {&graph, id}));
  return terms;
}

std::vector<Objective> takeObjectives(Graph& graph) {
  std::vector<Objective> objectives;
  for (Node& node : graph.nodes) {
    const auto* op = node.as<ObjectiveOp>();
    if (!op) continue;
    objectives.push_back({{&graph, node.inputs[0]}, op->coeff, node.origin});
    node.op = std::make_shared<CopyWithoutGradientOp>();
  }
  return objectives;
}

void logStatistics(Value x) { emit(LogStatisticsOp{}, {x}, x.type()); }

Value logGradient(Value x) { return emit(LogGradientOp{}, {x}, x.type()); }

Value withIds(Value x, Value ids) { return emit(WithIdsOp{}, {x, ids}, x.type()); }

Value idsOf(Value x) {
  for (const Node& node : x.graph->nodes) {
    if (node.as<WithIdsOp>() && node.outputs[0] == x.id) return {x.graph, node.inputs[1]};
  }
  return x;
}

void requireSameRows(const std::vector<Value>& values) {
  emit(RequireSameRowsOp{}, values, values[0].type().dense(0));
}

Value stopGradient(Value x) { return emit(StopGradientOp{}, {x}, x.type()); }

Value clipGradient(Value x, float threshold, bool logs) {
  return emit(ClipGradientOp(threshold, logs), {x}, x.type());
}

}  // namespace paddle
