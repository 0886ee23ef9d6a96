#include "paddle/kernels/Crf.h"

#include "paddle/graph/OpContext.h"
#include "paddle/ops/loss/SequenceLosses.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

enum CrfInput { kEmissions, kWeights, kLabels };

kernel::Crf crfOf(OpContext& context) {
  const Tensor& x = context.input(kEmissions);
  return {.x = x.matrix(),
          .weights = {context.input(kWeights).values, x.type.width + 2, x.type.width},
          .sequences = x.sequences->count(),
          .starts = context.onDevice(x.sequences->starts)};
}

/// The lattice is in scratch memory.
kernel::CrfLattice runForward(const kernel::Crf& crf, float* losses, OpContext& context) {
  const kernel::CrfLattice lattice{
      .factors = context.scratchOf<double>(crf.weights.rows, crf.tags()),
      .shifts = context.scratchOf<double>(1, kernel::CrfFactors::items()).data,
      .alphas = context.scratchOf<double>(crf.x.rows, crf.tags()),
      .emissions = context.scratchOf<double>(crf.x.rows, crf.tags())};
  context.run(kernel::CrfFactors{crf.weights, lattice.factors, lattice.shifts});
  context.run(kernel::CrfForward{crf, context.input(kLabels).ids, lattice, losses});
  return lattice;
}

struct CrfLossOp : Op {
  void forward(OpContext& context) const override {
    requireSameLengths(*context.input(kEmissions).sequences, *context.input(kLabels).sequences);
    const kernel::Crf crf = crfOf(context);
    runForward(crf, context.newOutput(0, crf.sequences, 1, nullptr).data, context);
  }

  void backward(OpContext& context) const override {
    const kernel::Crf crf = crfOf(context);
    const kernel::CrfLattice lattice = runForward(crf, nullptr, context);
    const MatrixView<double> betas = context.scratchOf<double>(crf.x.rows, crf.tags());
    const int32_t* labels = context.input(kLabels).ids;
    const float* dLosses = context.outputGradient().data;
    context.run(kernel::CrfBackward{
        crf, labels, dLosses, lattice, betas,
        context.needsGradient(kEmissions) ? context.inputGradient(kEmissions) : OutputView{}});
    if (!context.needsGradient(kWeights)) return;
    const OutputView stored = context.inputGradient(kWeights);
    const OutputView dWeights{{stored.data, crf.weights.rows, crf.tags()}, stored.accumulates};
    context.run(kernel::CrfWeightGradient{crf, labels, dLosses, lattice, betas, dWeights});
  }

  bool isDifferentiable(int input) const override { return input != kLabels; }
};

struct ViterbiDecodeOp : Op {
  void forward(OpContext& context) const override {
    const kernel::Crf crf = crfOf(context);
    context.run(kernel::Viterbi{crf, context.scratch(crf.x.rows, crf.tags()),
                                context.scratchOf<int32_t>(crf.x.rows, crf.tags()),
                                context.newIdOutput()});
  }

  bool isDifferentiable(int /*input*/) const override { return false; }
  OpAttributes attributes() const override { return {"viterbi_decode"}; }
};

}  // namespace

Value crfLoss(Value x, Value labels, Value weights) {
  return emit(CrfLossOp{}, {x, weights, labels}, {TensorKind::kDense, 1});
}

Value viterbiDecode(Value x, Value weights) {
  return emit(ViterbiDecodeOp{}, {x, weights}, {TensorKind::kId, x.width(), x.type().level});
}

}  // namespace paddle
