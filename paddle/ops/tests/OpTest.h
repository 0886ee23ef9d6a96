#pragma once

#include <numeric>

#include "paddle/backend/tests/TestDevices.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/graph/Executor.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/parameter/tests/TestParameters.h"
#include "paddle/passes/Passes.h"

namespace paddle {

/// Builds a small graph over random inputs, runs it, and checks its gradients:
///
///     TEST_F(Ops, Softmax) { checkGradients(softmax(input(3, 5))); }
class OpTest : public testing::Test {
 protected:
  struct RunResult {
    HostTensor value;
    std::vector<std::vector<float>> gradients;  // For each parameter.
  };

  Value parameter(int64_t rows, int64_t width, const std::vector<float>& values) {
    parameters.emplace_back(parameterConfig("p", rows, width), device).setValues(values);
    return graph.addParameter(static_cast<int>(parameters.size()) - 1, parameters.back());
  }
  Value parameter(int64_t rows, int64_t width) {
    return parameter(rows, width, dice.floats(rows * width));
  }

  /// A slot, which gets no gradient.
  Value data(HostTensor column) {
    columns.push_back(std::move(column));
    return graph.addSlot(static_cast<int>(columns.size()) - 1, columns.back().type);
  }
  Value ids(std::vector<int32_t> values, int64_t range) {
    return data({.type = {TensorKind::kId, range}, .ids = std::move(values)});
  }

  /// Dense rows that are computed from a parameter of their own, and so want a gradient.
  Value input(int64_t rows, int64_t width, float low = -1, float high = 1) {
    return trained(
        {.type = {TensorKind::kDense, width}, .values = dice.floats(rows * width, low, high)});
  }
  Value sequences(const SequenceOffsets& layout, int64_t width,
                  SequenceLevel level = SequenceLevel::kSequence) {
    return trained({.type = {TensorKind::kDense, width, level},
                    .values = dice.floats(layout.starts.back() * width),
                    .sequences = layout});
  }
  Value trained(HostTensor column) {
    const Value values = parameter(column.rows(), column.type.width, column.values);
    std::ranges::fill(column.values, 0);
    return data(std::move(column)) + values;
  }

  /// The value of `y`, and the gradients of the graph's objectives.
  RunResult run(Value y, bool optimize = true, bool withGradients = true) {
    Graph copy = graph;
    copy.values[y.id].isPinned = true;
    const Plan plan = makePlan(std::move(copy), Mode::kTrain, optimize);
    Executor executor(plan, parameters, device);
    device.enter();
    executor.setSlots(columns);
    executor.forward({});

    RunResult outcome;
    if (withGradients) {
      Gradients gradients = gradientsFor(parameters, device);
      executor.backward(gradients);
      for (size_t i = 0; i < parameters.size(); ++i)
        outcome.gradients.push_back(denseSumOnHost({&gradients, 1}, i, parameters[i]));
    }
    outcome.value = toHost(device, executor.value(y.id));
    return outcome;
  }

  std::vector<float> valuesOf(Value y) { return run(y, false, false).value.values; }

  /// Compares the gradient of Σ (y − a random target)² with central differences, for every element
  /// of every parameter, with and without the graph passes.
  void checkGradients(Value y, float step = 1e-2) {
    HostTensor target = run(y, false, false).value;
    target.values = dice.floats(std::ssize(target.values));
    checkGradientsOfCost(objective(rowSum(map(fn::Square{}, y - data(target))), 1), step);
  }

  /// The same for the sum of `cost`, which must be the graph's only objective.
  void checkGradientsOfCost(Value cost, float step = 1e-2) {
    const RunResult plain = run(cost, false);
    const RunResult optimized = run(cost, true);
    for (size_t index = 0; index < parameters.size(); ++index) {
      const std::vector<float> numerical = numericalGradient(cost, parameters[index], step);
      float largest = 0;
      for (const float g : numerical) largest = std::max(largest, std::abs(g));
      const float tolerance = 5e-3F * largest + 5e-4F;
      EXPECT_THAT(plain.gradients[index], Pointwise(FloatNear(tolerance), numerical))
          << "parameter " << index;
      EXPECT_THAT(optimized.gradients[index], Pointwise(FloatNear(tolerance), numerical))
          << "parameter " << index;
    }
  }

  std::unique_ptr<Device> ownDevice = deviceUnderTest();
  Device& device = *ownDevice;
  Dice dice;
  Graph graph;
  Parameters parameters;
  std::vector<HostTensor> columns;

 private:
  std::vector<float> numericalGradient(Value cost, Parameter& parameter, float step) {
    const std::vector<float> values = parameter.values();
    const auto costWith = [&](int64_t i, float value) {
      parameter.setValues({&value, 1}, i);
      const std::vector<float> rows = run(cost, false, false).value.values;
      return std::accumulate(rows.begin(), rows.end(), 0.0);
    };
    std::vector<float> gradient;
    for (int64_t i = 0; i < parameter.size(); ++i) {
      gradient.push_back((costWith(i, values[i] + step) - costWith(i, values[i] - step)) /
                         (2 * step));
      parameter.setValues(values);
    }
    return gradient;
  }
};

}  // namespace paddle
