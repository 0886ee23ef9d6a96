#include "paddle/ops/dense/Logging.h"

#include <glog/logging.h>

#include <algorithm>
#include <numeric>

#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/PassThrough.h"
#include "paddle/tensor/ColumnText.h"

namespace paddle {
namespace {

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
    LOG(INFO) << "The output state of " << context.location().name << ": mean=" << mean
              << ", std=" << variance << ", min=" << least << ", max=" << most;
  }
  bool passesGradientTo(int /*input*/) const override { return false; }
};

struct LogGradientOp : PassThroughOp {
  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    LOG(INFO) << "layer=" << context.location().name << " grad matrix:\n"
              << matrixText(toHost(context.device(), dy.data, dy.size()), dy.cols);
    context.run(kernel::Map{.x = dy, .y = context.inputGradient(0)});
  }
};

}  // namespace

void logStatistics(Value x) { emit(LogStatisticsOp{}, {x}, x.type()); }

Value logGradient(Value x) { return emit(LogGradientOp{}, {x}, x.type()); }

}  // namespace paddle
