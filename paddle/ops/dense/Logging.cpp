#include "paddle/ops/dense/Logging.h"

#include <glog/logging.h>

#include <algorithm>
#include <numeric>

#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/View.h"
#include "paddle/ops/dense/Vjp.h"
#include "paddle/tensor/TensorText.h"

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
  bool isDifferentiable(int /*input*/) const override { return false; }
};

struct LogGradientOp : PassThroughOp, IdentityVjp {
  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    LOG(INFO) << "layer=" << context.location().name << " grad matrix:\n"
              << matrixText(toHost(context.device(), dy.data, dy.size()), dy.cols);
    context.run(kernel::Unary{.x = dy, .y = context.inputGradient(0)});
  }
};

std::string sparseText(const HostTensor& column) {
  std::string text;
  for (int64_t row = 0; row < column.rows(); ++row) {
    for (int32_t i = column.rowOffsets[row]; i < column.rowOffsets[row + 1]; ++i) {
      text += fmt::format("{}:{:g} ", column.ids[i], column.values.empty() ? 1 : column.values[i]);
    }
    text += '\n';
  }
  return text;
}

std::string textOf(const HostTensor& column) {
  const TensorType& type = column.type;
  std::string text;
  const auto addList = [&](const char* heading, std::span<const int32_t> numbers) {
    text += fmt::format("{}:\n{}\n", heading, listText(numbers));
  };
  if (type.kind == TensorKind::kId) {
    addList("ids", column.ids);
  } else {
    text =
        "value:\n" + (type.isDense() ? matrixText(column.values, type.width) : sparseText(column));
  }
  if (type.level != SequenceLevel::kRow) addList("sequence pos", column.sequences.starts);
  if (type.level == SequenceLevel::kNested) addList("sub-sequence pos", column.sequences.subStarts);
  return text;
}

struct PrintOp : ViewOp {
  void forward(OpContext& context) const override {
    std::string text = pieces[0];
    for (int i = 1; i < std::ssize(pieces); ++i)
      text += textOf(context.inputOnHost(i - 1)) + pieces[i];
    LOG(INFO) << text;
    context.aliasInput();
  }

  OpAttributes attributes() const override { return {"identity"}; }

  std::vector<std::string> pieces;
};

}  // namespace

void logStatistics(Value x) { emit(LogStatisticsOp{}, {x}, x.type()); }

Value logGradient(Value x) { return emit(LogGradientOp{}, {x}, x.type()); }

Value logValues(const std::vector<Value>& values, std::vector<std::string> pieces) {
  PrintOp op;
  op.pieces = std::move(pieces);
  return emit(std::move(op), values, values[0].type());
}

}  // namespace paddle
