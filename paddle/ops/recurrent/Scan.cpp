#include "paddle/ops/recurrent/Scan.h"

#include <numeric>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/recurrent/PackedSequenceOrder.h"
#include "paddle/ops/recurrent/PackedTensor.h"

namespace paddle {
namespace {

using Feed = Step::Feed;

/// The offsets of each sample's steps, counted in rows or in sub-sequences.
const std::vector<int32_t>& firstStepsOf(const Tensor& x) {
  return x.type.level == SequenceLevel::kNested ? x.sequences->firstSubSequences
                                                : x.sequences->starts;
}

Range rowsAtStep(const Tensor& x, int32_t sample, int32_t position) {
  const int32_t index = firstStepsOf(x)[sample] + position;
  if (x.type.level != SequenceLevel::kNested) return {index, index + 1};
  return {x.sequences->subStarts[index], x.sequences->subStarts[index + 1]};
}

/// One executor's state of a scan. Each step has a frame: an executor that keeps its values for the
/// backward pass. In packed order a step's samples are a prefix of those of the step before, so a
/// frame reads its inputs and memories without a copy.
class ScanState : public OpState {
 public:
  ScanState(const ScanOp& op, Device& device) : op_(op), step_(op.step), device_(device) {
    for (int i = 0; i < std::ssize(step_.inputs); ++i) {
      const Step::Input& link = step_.inputs[i];
      if (link.feed != Feed::kParameter && step_.reads(link.value))
        inputs_.emplace_back(link, i, device);
    }
    for (size_t i = 0; i < step_.outputs.size(); ++i) outputs_.emplace_back(device);
  }

  void forward(OpContext& context) {
    makeOrder(context);
    for (Input& input : inputs_) gather(input, context.input(input.index));
    while (std::ssize(frames_) < order_.stepCount())
      frames_.push_back(std::make_unique<Executor>(*op_.plan, context.executor()));

    for (int64_t t = 0; t < order_.stepCount(); ++t) {
      for (Input& input : inputs_) {
        input.readsPreviousStep(t)
            ? feedMemory(input.link, t)
            : input.rows.feed(itemsOf(input, t), *frames_[t], input.link.value);
      }
      const Range packedRows = order_.step(t);
      frames_[t]->forward(
          {.batch = context.randomness().batch,
           .steps = std::span(stepIds_).subspan(packedRows.begin, packedRows.size())});
    }
    for (int i = 0; i < std::ssize(outputs_); ++i) collectOutput(i, context);
  }

  void backward(OpContext& context) {
    for (Input& input : inputs_) {
      if (needsGradient(input.link.value) || context.needsGradient(input.index))
        input.rows.zeroGradient();
    }
    for (int i = 0; i < std::ssize(outputs_); ++i) {
      if (context.hasOutputGradient(i)) outputs_[i].gatherGradient(context.outputGradient(i));
    }
    for (int64_t t = order_.stepCount() - 1; t >= 0; --t) {
      frames_[t]->clearGradients();
      for (Input& input : inputs_) collectGradient(input, t);
      seedGradients(t, context);
      frames_[t]->propagate(context.parameterGradients());
    }
    for (Input& input : inputs_) {
      if (context.needsGradient(input.index))
        input.rows.scatterGradient(context.inputGradient(input.index));
    }
  }

  bool hasInexactGradient() const {
    return std::any_of(frames_.begin(), frames_.begin() + order_.stepCount(),
                       [](const auto& frame) { return !frame->inexactNodes().empty(); });
  }

 private:
  struct Input {
    Input(const Step::Input& own, int position, Device& device)
        : link(own),
          index(position),
          rows(device),
          carries{DeviceArray<float>(device), DeviceArray<float>(device)} {}

    bool readsPreviousStep(int64_t t) const { return link.feed == Feed::kMemory && t > 0; }

    const Step::Input& link;
    int index;
    PackedTensor rows;  // An item for each step of each sample if stepped, else for each sample.
    std::array<DeviceArray<float>, 2> carries;  // A memory's gradient, for even and odd steps.
  };

  bool needsGradient(ValueId value) const { return op_.plan->storage[value].needsGradient; }

  Range itemsOf(const Input& input, int64_t t) const {
    const Range packedRows = order_.step(t);
    return input.link.feed == Feed::kStepped ? packedRows : Range{0, packedRows.size()};
  }

  void makeOrder(OpContext& context) {
    order_.assign(firstStepsOf(context.input(0)), op_.reverse);
    for (int i = 1; i < context.inputCount(); ++i) checkInput(step_.inputs[i], context.input(i));

    stepIds_.clear();
    order_.forEachRow([&](int32_t, int32_t, int32_t sample, int32_t position) {
      stepIds_.push_back({context.randomness().identify(sample), position});
    });
  }

  void checkInput(const Step::Input& link, const Tensor& x) const {
    if (link.feed == Feed::kParameter) return;
    requireSamples(x, order_.sequenceCount(), link.name);
    if (link.feed != Feed::kStepped) return;
    const std::vector<int32_t>& firsts = firstStepsOf(x);
    for (int64_t i = 0; i < order_.sequenceCount(); ++i) {
      if (firsts[i + 1] - firsts[i] == order_.length(i)) continue;
      fail(
          "its inputs must agree on each sample's number of steps, but in one {} has {} and {} has "
          "{}; an input that every step should see whole goes in a StaticInput",
          step_.inputs[0].name, order_.length(i), link.name, firsts[i + 1] - firsts[i]);
    }
  }

  void gather(Input& input, const Tensor& x) const {
    input.rows.clear();
    if (input.link.feed == Feed::kStepped) {
      order_.forEachRow([&](int32_t, int32_t, int32_t sample, int32_t position) {
        input.rows.add(rowsAtStep(x, sample, position));
      });
    } else {
      for (const int32_t sample : order_.sortedIndices()) input.rows.add(rowsOf(x, sample));
    }
    input.rows.gather(x);
  }

  void feedMemory(const Step::Input& memory, int64_t t) {
    Tensor x = frames_[t - 1]->value(memory.source);
    requireSamples(x, order_.batchSize(t - 1), memory.name);
    const int64_t live = order_.batchSize(t);
    x.rows = rowsOf(x, live - 1).end;
    if (x.type.level != SequenceLevel::kRow) {
      SequenceOffsets& sequences = frames_[t]->newSequences(memory.value);
      sequences.starts.assign(x.sequences->starts.begin(), x.sequences->starts.begin() + live + 1);
      x.sequences = &sequences;
    }
    frames_[t]->feed(memory.value, x);
  }

  /// The sequence offsets of an output. Those of a nested output depend on what the steps computed.
  const SequenceOffsets& makeOutputOffsets(int output, OpContext& context) const {
    const std::vector<int32_t>& firsts = firstStepsOf(context.input(0));
    SequenceOffsets& sequences = context.newSequences(output);
    sequences.starts = firsts;
    if (context.outputTensor(output).type.level != SequenceLevel::kNested) return sequences;

    sequences.firstSubSequences = firsts;
    std::vector<int32_t>& subStarts = sequences.subStarts;
    subStarts.resize(firsts.back() + 1);
    order_.forEachRow([&](int32_t t, int32_t rank, int32_t sample, int32_t position) {
      const Range rows = rowsOf(frames_[t]->value(step_.outputs[output].value), rank);
      subStarts[firsts[sample] + position + 1] = static_cast<int32_t>(rows.size());
    });
    std::partial_sum(subStarts.begin(), subStarts.end(), subStarts.begin());
    for (int32_t& start : sequences.starts) start = subStarts[start];
    return sequences;
  }

  void collectOutput(int i, OpContext& context) {
    const Step::Output& link = step_.outputs[i];
    for (int64_t t = 0; t < order_.stepCount(); ++t)
      requireSamples(frames_[t]->value(link.value), order_.batchSize(t), link.name);
    const SequenceOffsets& sequences = makeOutputOffsets(i, context);
    const Tensor y{.type = context.outputTensor(i).type,
                   .rows = sequences.starts.back(),
                   .sequences = &sequences};

    PackedTensor& rows = outputs_[i];
    rows.clear();
    order_.forEachRow([&](int32_t, int32_t, int32_t sample, int32_t position) {
      rows.add(rowsAtStep(y, sample, position));
    });
    rows.reserve(y.type);
    for (int64_t t = 0; t < order_.stepCount(); ++t)
      rows.store(order_.step(t), frames_[t]->value(link.value));
    y.type.isDense() ? rows.scatter(context.newOutput(i, y.rows, y.type.width, &sequences))
                     : rows.scatter(context.newIdOutput(i, y.rows, &sequences));
  }

  /// The gradient that step t + 1 sends to a memory's source in step t. It stays 0 for the samples
  /// that end at t.
  Matrix carryTo(int64_t t, Input& memory) const {
    const ConstMatrix source = frames_[t]->value(memory.link.source).matrix();
    return {memory.carries[t % 2].reserve(source.size()), source.rows, source.cols};
  }

  void collectGradient(Input& input, int64_t t) {
    const ValueId value = input.link.value;
    if (!needsGradient(value)) return;
    Executor& frame = *frames_[t];
    if (!input.readsPreviousStep(t))
      return frame.collectGradient(value, input.rows.gradient(itemsOf(input, t)));
    const Matrix carry = carryTo(t - 1, input);
    device_.run(kernel::Fill{0, storeIn(carry)});
    frame.collectGradient(value, carry.rowRange({0, frame.value(value).rows}));
  }

  void seedGradients(int64_t t, const OpContext& context) {
    Executor& frame = *frames_[t];
    for (int i = 0; i < std::ssize(outputs_); ++i) {
      const ValueId value = step_.outputs[i].value;
      if (!context.hasOutputGradient(i) || !needsGradient(value)) continue;
      device_.run(kernel::Unary{.x = outputs_[i].gradient(order_.step(t)),
                                .y = frame.gradientOutput(value)});
    }
    for (Input& input : inputs_) {
      if (input.link.feed != Feed::kMemory || !needsGradient(input.link.source)) continue;
      const OutputView gradient = frame.gradientOutput(input.link.source);
      if (t + 1 < order_.stepCount() && needsGradient(input.link.value)) {
        device_.run(kernel::Unary{.x = carryTo(t, input), .y = gradient});
      } else if (!gradient.accumulates) {
        device_.run(kernel::Fill{0, gradient});
      }
    }
  }

  const ScanOp& op_;
  const Step& step_;
  Device& device_;
  std::deque<Input> inputs_;  // Those that the step reads.
  std::deque<PackedTensor> outputs_;
  PackedSequenceOrder order_;
  std::vector<Randomness::SampleStep> stepIds_;  // In packed order.
  std::vector<std::unique_ptr<Executor>> frames_;
};

ScanState& scanState(const ScanOp& op, OpContext& context) {
  return context.state<ScanState>(op, context.device());
}

}  // namespace

void ScanOp::forward(OpContext& context) const { scanState(*this, context).forward(context); }

void ScanOp::backward(OpContext& context) const { scanState(*this, context).backward(context); }

bool ScanOp::hasInexactGradient(OpContext& context) const {
  return scanState(*this, context).hasInexactGradient();
}

}  // namespace paddle
