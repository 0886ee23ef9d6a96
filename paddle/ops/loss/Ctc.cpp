#include "paddle/kernels/Ctc.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/loss/SequenceLosses.h"
#include "paddle/tensor/HostMemory.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

struct CtcLossOp : Op {
  enum Input { kP, kLabels };

  struct Lattices : OpState {
    std::vector<kernel::CtcLattice> all;
    int64_t memorySize = 0;
  };

  CtcLossOp(int32_t blankId, bool dividesByLength) : blank(blankId), normByTimes(dividesByLength) {}

  void forward(OpContext& context) const override {
    layOutLattices(context);
    kernel::Ctc work = kernelOf(context);
    work.losses = context.newOutput(0, work.sequences, 1, nullptr).data;
    context.run(work);
  }

  void backward(OpContext& context) const override {
    const OutputView dp = context.inputGradient(kP);
    if (!dp.accumulates) context.run(kernel::Fill{0, dp});
    kernel::Ctc work = kernelOf(context);
    work.dLosses = context.outputGradient().data;
    work.dp = dp;
    context.run(work);
  }

  bool isDifferentiable(int input) const override { return input == kP; }
  bool hasInexactGradient(OpContext& /*context*/) const override { return normByTimes; }

  /// A symbol that repeats needs a blank in between.
  int64_t stepsNeeded(std::span<const int32_t> label) const {
    int64_t steps = 0;
    for (size_t i = 0; i < label.size(); ++i) {
      if (label[i] == blank) fail("a label contains {}, which is the blank", blank);
      steps += i > 0 && label[i] == label[i - 1] ? 2 : 1;
    }
    return std::max<int64_t>(steps, 1);
  }

  void layOutLattices(OpContext& context) const {
    const SequenceOffsets& inputs = *context.input(kP).sequences;
    const SequenceOffsets& labels = *context.input(kLabels).sequences;
    if (inputs.count() != labels.count())
      fail("it has {} input sequences, but {} labels", inputs.count(), labels.count());
    const std::vector<int32_t> symbols = idsOnHost(context.device(), context.input(kLabels));
    auto& lattices = context.state<Lattices>();
    lattices.all.clear();
    lattices.memorySize = 0;
    for (int64_t i = 0; i < inputs.count(); ++i) {
      const Range steps = segmentOf(inputs.starts, i);
      const Range label = segmentOf(labels.starts, i);
      const bool fits =
          stepsNeeded(std::span(symbols).subspan(label.begin, label.size())) <= steps.size();
      lattices.all.push_back({.steps = steps,
                              .label = label.begin,
                              .states = fits ? 2 * label.size() + 1 : 0,
                              .memory = lattices.memorySize,
                              .gradientScale = normByTimes && fits ? 1.F / steps.size() : 1});
      lattices.memorySize += lattices.all.back().memorySize();
    }
    requireMemory(sizeof(double) * static_cast<double>(lattices.memorySize));
  }

  kernel::Ctc kernelOf(OpContext& context) const {
    const auto& lattices = context.state<Lattices>();
    return {.p = context.matrix(kP),
            .labels = context.input(kLabels).ids,
            .blank = blank,
            .sequences = std::ssize(lattices.all),
            .lattices = context.onDevice(lattices.all),
            .memory = context.scratchOf<double>(1, lattices.memorySize).data,
            .memorySize = lattices.memorySize};
  }

  int32_t blank;
  bool normByTimes;
};

}  // namespace

Value ctcLoss(Value p, Value labels, int32_t blank, bool normByTimes) {
  return emit(CtcLossOp(blank, normByTimes), {p, labels}, {TensorKind::kDense, 1});
}

}  // namespace paddle
