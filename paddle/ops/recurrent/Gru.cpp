#include "paddle/ops/recurrent/Gru.h"

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/ops/OptionalInput.h"
#include "paddle/ops/dense/PackedWeight.h"
#include "paddle/ops/recurrent/PackedSequenceOrder.h"
#include "paddle/ops/recurrent/Recurrence.h"

namespace paddle {
namespace {

enum GruOutput { kHidden, kGateValues };
constexpr int kProjected = 0;

struct GruSettings {
  kernel::CellFunctions functions;
  int64_t size = 0;
  int weight = 0;  // The index of the input. The bias follows it.

  int bias() const { return weight + 1; }
  Range gateColumns() const { return {0, 2 * size}; }
  Range candidateColumns() const { return {2 * size, 3 * size}; }
  ConstMatrix gatePart(const Tensor& whole) const { return subMatrix(whole, 0, size, 2 * size); }
  ConstMatrix candidatePart(const Tensor& whole) const {
    return subMatrix(whole, 2 * size * size, size, size);
  }
};

/// The weights and scratch memory of a forward or backward pass of `steps` steps, each of at most
/// `count` rows.
struct GruPass {
  GruPass(OpContext& ownContext, const GruSettings& settings, bool transposed, int64_t steps,
          int64_t count)
      : context(ownContext),
        gru(settings),
        gateWeight(context, gru.gatePart(context.input(gru.weight)), transposed, steps),
        candidateWeight(context, gru.candidatePart(context.input(gru.weight)), transposed, steps),
        recurrents(context.scratch(count, 3 * gru.size)),
        resets(context.scratch(count, gru.size)) {}

  OpContext& context;
  const GruSettings& gru;
  PackedWeight gateWeight;
  PackedWeight candidateWeight;
  Matrix recurrents;
  Matrix resets;  // r ∘ h′
};

class ForwardPass : GruPass {
 public:
  ForwardPass(OpContext& own, const GruSettings& settings, int64_t steps, int64_t count)
      : GruPass(own, settings, false, steps, count),
        y_(own.newOutput(kHidden)),
        gates_(own.newOutput(kGateValues)) {}

  void step(const int32_t* rowIndices, const ConstMatrix& before, const Matrix& after) const {
    const kernel::CellStep step{gru.functions, before.rows, gru.size};
    const Matrix recurrent = recurrents.rowRange({0, step.rows});
    const Matrix reset = resets.rowRange({0, step.rows});
    const kernel::PreActivations sums{
        {context.matrix(kProjected), rowIndices}, optionalInput(context, gru.bias()), recurrent};
    gateWeight.multiply(before, storeIn(recurrent.columnRange(gru.gateColumns())));
    context.run(kernel::GruGates{step, sums, before, {gates_, rowIndices}, reset});
    candidateWeight.multiply(reset, storeIn(recurrent.columnRange(gru.candidateColumns())));
    context.run(
        kernel::GruOutput{step, sums, before, {gates_, rowIndices}, {y_, rowIndices}, after});
  }

 private:
  Matrix y_;
  Matrix gates_;
};

class BackwardPass : GruPass {
 public:
  /// `before` is h′ for each row of the batch.
  BackwardPass(OpContext& own, const GruSettings& settings, int64_t steps, int64_t count,
               const ConstMatrix& before)
      : GruPass(own, settings, true, steps, count), before_(before), dx_(own, kProjected) {}

  void step(const int32_t* rowIndices, const ConstMatrix& dyFromNext, const Matrix& dBefore) const {
    const kernel::CellStep step{gru.functions, dBefore.rows, gru.size};
    const Matrix dRecurrent = recurrents.rowRange({0, step.rows});
    const Matrix dReset = resets.rowRange({0, step.rows});
    const kernel::ConstIndexedMatrix before{before_, rowIndices};
    const kernel::ConstIndexedMatrix gates{context.output(kGateValues), rowIndices};
    const kernel::ConstIndexedMatrix dy{context.outputGradient(kHidden), rowIndices};
    const kernel::PreActivationsGradient dSums{{dx_.matrix(), rowIndices}, dRecurrent};
    context.run(kernel::GruOutputGradient{step, before, gates, dy, dyFromNext, dSums, dBefore});
    candidateWeight.multiply(dRecurrent.columnRange(gru.candidateColumns()), storeIn(dReset));
    context.run(kernel::GruGatesGradient{step, before, gates, dReset, dSums, dBefore});
    gateWeight.multiply(dRecurrent.columnRange(gru.gateColumns()), addTo(dBefore));
  }

  /// The gradients of x and of the parameters, once all steps are done.
  void finish() const {
    const Matrix dx = dx_.matrix();
    dx_.commit();
    if (needsOptionalGradient(context, gru.bias()))
      context.run(
          kernel::ColumnSums{dx, subMatrix(context.inputGradient(gru.bias()), 0, 1, dx.cols)});
    if (!context.needsGradient(gru.weight)) return;

    const Matrix reset = context.scratch(dx.rows, gru.size);
    context.run(kernel::Multiply{before_,
                                 context.output(kGateValues).columnRange({gru.size, 2 * gru.size}),
                                 storeIn(reset)});
    context.addWeightGradient(gru.weight, {{before_, dx.columnRange(gru.gateColumns())},
                                           {reset, dx.columnRange(gru.candidateColumns())}});
  }

 private:
  ConstMatrix before_;
  GradientBuffer dx_;
};

struct GruOp : Op {
  GruOp(const GruSettings& settings, bool backwards) : gru(settings), reversed(backwards) {}

  void forward(OpContext& context) const override {
    const SequenceOffsets& x = *context.input(kProjected).sequences;
    PackedSequenceOrder& order = PackedSequenceOrder::threadLocal(x.starts, reversed);
    const int32_t* rowIndices = context.onDevice(order.packIndices());
    const ForwardPass pass(context, gru, order.stepCount(), x.count());
    const Matrix state = zeroedScratch(context, x.count(), gru.size);
    for (int64_t t = 0; t < order.stepCount(); ++t)
      pass.step(rowIndices + order.step(t).begin, state.rowRange({0, order.batchSize(t)}), state);
  }

  void backward(OpContext& context) const override {
    const SequenceOffsets& x = *context.input(kProjected).sequences;
    PackedSequenceOrder& order = PackedSequenceOrder::threadLocal(x.starts, reversed);
    const int32_t* rowIndices = context.onDevice(order.packIndices());
    const BackwardPass pass(context, gru, order.stepCount(), x.count(),
                            gatheredRows(context, context.output(kHidden), order.previousRows()));
    const Matrix dState = zeroedScratch(context, x.count(), gru.size);
    for (int64_t t = order.stepCount() - 1; t >= 0; --t)
      pass.step(rowIndices + order.step(t).begin, dState, dState.rowRange({0, order.batchSize(t)}));
    pass.finish();
  }

  OpAttributes attributes() const override {
    return cellAttributes("gru", gru.functions, reversed);
  }

  GruSettings gru;
  bool reversed;
};

struct GruStepOp : Op {
  static constexpr int kBefore = 1;

  explicit GruStepOp(const GruSettings& settings) : gru(settings) {}

  void forward(OpContext& context) const override {
    const ConstMatrix before = context.matrix(kBefore);
    ForwardPass(context, gru, 1, before.rows).step(nullptr, before, {});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix before = context.matrix(kBefore);
    const BackwardPass pass(context, gru, 1, before.rows, before);
    const GradientBuffer dBefore(context, kBefore);
    pass.step(nullptr, {}, dBefore.matrix());
    dBefore.commit();
    pass.finish();
  }

  OpAttributes attributes() const override { return cellAttributes("gru_step", gru.functions); }

  GruSettings gru;
};

template <class T>
Value emitGru(T op, const std::vector<Value>& inputs) {
  const TensorType gates = inputs[kProjected].type();
  return inputs[kProjected].graph->addNode(std::make_shared<T>(op), inputs,
                                           {gates.dense(op.gru.size), gates})[kHidden];
}

}  // namespace

Value gru(Value x, Value weight, std::optional<Value> bias, const kernel::CellFunctions& functions,
          bool reversed) {
  return emitGru(GruOp({.functions = functions, .size = x.width() / 3, .weight = 1}, reversed),
                 withOptional({x, weight}, bias));
}

Value gruStep(Value x, Value before, Value weight, std::optional<Value> bias,
              const kernel::CellFunctions& functions) {
  return emitGru(GruStepOp({.functions = functions, .size = before.width(), .weight = 2}),
                 withOptional({x, before, weight}, bias));
}

}  // namespace paddle
