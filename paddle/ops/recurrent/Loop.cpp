#include "paddle/ops/recurrent/Loop.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/View.h"

namespace paddle {
namespace {

struct ZeroRowsOp : Op {
  void forward(OpContext& context) const override {
    const int64_t width = context.outputTensor().type.width;
    const Matrix y = context.newOutput(0, samplesIn(context.input(0)), width, nullptr);
    context.run(kernel::Fill{0, storeIn(y)});
  }
  bool isDifferentiable(int /*input*/) const override { return false; }
  OpAttributes attributes() const override { return {"full_per_sample", {{"number", 0}}}; }
};

struct ConstantIdsOp : Op {
  explicit ConstantIdsOp(int32_t constant) : id(constant) {}

  void forward(OpContext& context) const override {
    const std::vector<int32_t> ids(samplesIn(context.input(0)), id);
    context.run(kernel::GatherIds{.ids = context.onDevice(ids),
                                  .count = std::ssize(ids),
                                  .y = context.newIdOutput(0, std::ssize(ids), nullptr)});
  }

  OpAttributes attributes() const override { return {"full_per_sample", {{"number", id}}}; }

  int32_t id;
};

struct StepsAsSamplesOp : ViewOp {
  void forward(OpContext& context) const override {
    context.aliasInput();
    Tensor& y = context.outputTensor();
    y.type = withinStep(y.type);
    y.sequences = nullptr;
    if (y.type.level == SequenceLevel::kRow) return;
    SequenceOffsets& sequences = context.newSequences();
    sequences.starts = context.input(0).sequences->subStarts;
    y.sequences = &sequences;
  }
};

}  // namespace

bool Step::needs(ValueId value) const {
  const auto hasInput = [&](const Node& node) {
    return std::ranges::count(node.inputs, value) > 0;
  };
  const auto remembers = [&](const Input& x) {
    return x.feed == Feed::kMemory && x.source == value;
  };
  return std::ranges::any_of(graph.nodes, hasInput) || std::ranges::any_of(inputs, remembers);
}

bool Step::reads(ValueId value) const {
  return needs(value) || std::ranges::count(outputs, value, &Output::value) > 0;
}

TensorType acrossSteps(TensorType type) {
  type.level =
      type.level == SequenceLevel::kRow ? SequenceLevel::kSequence : SequenceLevel::kNested;
  return type;
}

TensorType withinStep(TensorType type) {
  type.level =
      type.level == SequenceLevel::kNested ? SequenceLevel::kSequence : SequenceLevel::kRow;
  return type;
}

int64_t samplesIn(const Tensor& tensor) {
  return tensor.type.level == SequenceLevel::kRow ? tensor.rows : tensor.sequences->count();
}

Range rowsOf(const Tensor& tensor, int64_t sample) {
  if (tensor.type.level == SequenceLevel::kRow) return {sample, sample + 1};
  return {tensor.sequences->starts[sample], tensor.sequences->starts[sample + 1]};
}

void requireSamples(const Tensor& tensor, int64_t count, const std::string& name) {
  if (samplesIn(tensor) == count) return;
  fail("it is working on {} samples, but {} has {} {}", count, name, samplesIn(tensor),
       tensor.type.level == SequenceLevel::kRow ? "rows" : "sequences");
}

Value zerosPerSample(Value like, int64_t width) {
  return emit(ZeroRowsOp{}, {like}, {TensorKind::kDense, width});
}

Value idPerSample(Value like, int32_t id, int64_t range) {
  return emit(ConstantIdsOp(id), {like}, {TensorKind::kId, range});
}

Value flattenSteps(Value x) { return emit(StepsAsSamplesOp{}, {x}, withinStep(x.type())); }

}  // namespace paddle
