#include "paddle/graph/OpContext.h"

#include <glog/logging.h>

#include "paddle/kernels/Elementwise.h"

namespace paddle {

namespace {

/// A matrix without rows gets an address too, since its columns may not be offsets from null.
int64_t atLeastOne(int64_t size) { return std::max<int64_t>(size, 1); }

}  // namespace

void checkSameRows(const Tensor& a, const Tensor& b) {
  if (a.rows == b.rows) return;
  fail(
      "its inputs must have the same number of rows, but in this batch one has {} ({}) and another "
      "{} ({})",
      a.rows, describe(a.type.kind, a.type.level), b.rows, describe(b.type.kind, b.type.level));
}

void checkSameWidth(int64_t a, int64_t b) {
  if (a == b) return;
  fail("its inputs must have the same size, but in this batch one has {} and another {}", a, b);
}

Matrix OpContext::scratch(int64_t rows, int64_t cols) {
  auto& arrays = executor_.workspace_->scratch[node_.location.onHost ? 1 : 0];
  if (scratchInUse_ == arrays.size()) arrays.emplace_back(device());
  return {arrays[scratchInUse_++].reserve(atLeastOne(rows * cols)), rows, cols};
}

void OpContext::writeFromHost(const std::vector<float>& values, const OutputView& output) {
  CHECK_EQ(std::ssize(values), output.size());
  run(kernel::Unary{.x = {onDevice(values), output.rows, output.cols}, .y = output});
}

const RandomKey* OpContext::rowKeys(const Tensor& tensor, RandomKey op) {
  const RandomKey batch = randomness().batch[op.bits()];
  const SequenceOffsets* sequences = tensor.sequences;
  std::vector<RandomKey>& keys = executor_.workspace_->rowKeys;
  keys.clear();
  if (const auto steps = randomness().steps; !sequences && std::ssize(steps) == tensor.rows) {
    // The keys that these rows have outside the group, so that hoisting changes no draw.
    for (const auto& [sample, position] : steps) keys.push_back(batch[sample][position]);
    return onDevice(keys);
  }
  for (int64_t sample = 0; sample < (sequences ? sequences->count() : tensor.rows); ++sample) {
    const RandomKey key = batch[randomness().identify(sample)];
    const int32_t steps = sequences ? sequences->starts[sample + 1] - sequences->starts[sample] : 1;
    for (int32_t step = 0; step < steps; ++step) keys.push_back(key[step]);
  }
  return onDevice(keys);
}

const Tensor& OpContext::commonRows() const {
  const Tensor& first = input(0);
  for (const ValueId id : node_.inputs) {
    if (info(id).parameter == ValueInfo::kNone) checkSameRows(first, executor_.values_[id]);
  }
  return first;
}

Matrix OpContext::newOutput(int i) {
  const Tensor& first = commonRows();
  const int64_t width = info(node_.outputs[i]).type.width;
  return newOutput(i, first.rows, width == kVariableWidth ? first.type.width : width,
                   first.sequences);
}

int32_t* OpContext::newIdOutput(int i) {
  const Tensor& first = commonRows();
  return newIdOutput(i, first.rows, first.sequences);
}

int32_t* OpContext::newIdOutput(int i, int64_t rows, const SequenceOffsets* sequences) {
  Tensor& tensor = outputTensor(i);
  const TensorType type = tensor.type;
  auto* ids = reinterpret_cast<int32_t*>(newOutput(i, rows, 1, sequences).data);
  tensor = {.type = type, .rows = rows, .ids = ids, .sequences = sequences};
  return ids;
}

Matrix OpContext::newOutput(int i, int64_t rows, int64_t cols, const SequenceOffsets* sequences) {
  const ValueId id = node_.outputs[i];
  Tensor& tensor = executor_.values_[id];
  DeviceArray<float>& buffer = executor_.buffers_[executor_.plan_.storage[id].valueBuffer];
  const Matrix matrix{buffer.reserve(atLeastOne(rows * cols)), rows, cols};
  executor_.bypassedTo_[id].reset();
  tensor.type.width = cols;
  tensor.rows = rows;
  tensor.values = matrix.data;
  tensor.sequences = sequences;
  return matrix;
}

SequenceOffsets& OpContext::newSequences(int output) {
  return executor_.newSequences(node_.outputs[output]);
}

void OpContext::aliasInput() { executor_.values_[node_.outputs[0]] = input(0); }

void OpContext::bypass() {
  aliasInput();
  executor_.bypassedTo_[node_.outputs[0]] = node_.inputs[0];
}

Matrix OpContext::outputGradient(int i) {
  CHECK(executor_.hasGradient_[node_.outputs[i]]) << location().describe();
  return executor_.gradients_[node_.outputs[i]];
}

OutputView OpContext::inputGradient(int i) {
  return isParameter(i) ? parameterGradient(i).denseOutput()
                        : executor_.gradientOutput(node_.inputs[i]);
}

void OpContext::addWeightGradient(int i, std::initializer_list<GradientFactors> blocks) {
  if (!isParameter(i)) return blockGradientGemms(blocks, inputGradient(i), device());
  parameterGradient(i).addGemm(blocks, isInLoop() ? LoopUse{&node_, i} : LoopUse{});
}

Gradient& OpContext::parameterGradient(int i) const {
  return (*executor_.parameterGradients_)[info(node_.inputs[i]).parameter];
}

}  // namespace paddle
