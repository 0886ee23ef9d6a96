#include "paddle/ops/recurrent/SimpleRnn.h"

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Softmax.h"
#include "paddle/ops/dense/PackedWeight.h"
#include "paddle/ops/recurrent/PackedSequenceOrder.h"
#include "paddle/ops/recurrent/Recurrence.h"
#include "paddle/ops/sequence/CarriedState.h"

namespace paddle {
namespace {

/// It allows any activation, so it has no fused kernel. It packs the rows, and runs a GEMM and the
/// activation for each step.
struct SimpleRnnOp : Op, CarriedState {
  enum Input { kX, kWeight };
  enum Output { kY, kPreactivations };

  explicit SimpleRnnOp(const SimpleRnnSettings& given)
      : CarriedState(given.carriesState), settings(given) {}

  void forward(OpContext& context) const override {
    const std::vector<int32_t>& starts = context.input(kX).sequences->starts;
    const std::array<int32_t, 2> oneSequence{0, starts.back()};
    PackedSequenceOrder& order = carries()
                                     ? PackedSequenceOrder::threadLocal(oneSequence, false)
                                     : PackedSequenceOrder::threadLocal(starts, settings.reversed);
    const Matrix z = gatheredRows(context, context.matrix(kX), order.packIndices());
    const Matrix h = context.scratch(z.rows, z.cols);
    const PackedWeight weight(context, context.matrix(kWeight), false, order.stepCount());
    const Matrix carriedRow = carries() ? carried(context, 1, z.cols) : Matrix{};

    Matrix previous = carriedRow;
    for (int64_t t = 0; t < order.stepCount(); ++t) {
      const Matrix preactivations = z.rowRange(order.step(t));
      if (previous.rows > 0)
        weight.multiply(previous.rowRange({0, preactivations.rows}), addTo(preactivations));
      previous = h.rowRange(order.step(t));
      activate(context, preactivations, previous);
    }
    if (carries()) context.run(kernel::Unary{.x = previous, .y = storeIn(carriedRow)});
    gatherRows(context, h, order.unpackIndices(), storeIn(context.newOutput(kY)));
    const Matrix preactivations = context.newOutput(kPreactivations);
    if (gradientNeedsInput(settings.function))
      gatherRows(context, z, order.unpackIndices(), storeIn(preactivations));
  }

  void backward(OpContext& context) const override {
    PackedSequenceOrder& order =
        PackedSequenceOrder::threadLocal(context.input(kX).sequences->starts, settings.reversed);
    const Matrix h = gatheredRows(context, context.output(kY), order.packIndices());
    const Matrix z =
        gradientNeedsInput(settings.function)
            ? gatheredRows(context, context.output(kPreactivations), order.packIndices())
            : h;
    const Matrix dh = gatheredRows(context, context.outputGradient(kY), order.packIndices());
    const Matrix dz = context.scratch(h.rows, h.cols);
    const PackedWeight weight(context, context.matrix(kWeight), true, order.stepCount());
    for (int64_t t = order.stepCount() - 1; t >= 0; --t) {
      const Range rows = order.step(t);
      activationGradient(context, z.rowRange(rows), h.rowRange(rows), dh.rowRange(rows),
                         dz.rowRange(rows));
      if (t > 0)
        weight.multiply(dz.rowRange(rows),
                        addTo(dh.rowRange(order.step(t - 1)).rowRange({0, rows.size()})));
    }

    const GradientBuffer dx(context, kX);
    gatherRows(context, dz, order.unpackIndices(), storeIn(dx.matrix()));
    dx.commit();
    if (!context.needsGradient(kWeight)) return;
    context.run(kernel::Gemm{.a = gatheredRows(context, context.output(kY), order.previousRows()),
                             .transposeA = true,
                             .b = dx.matrix(),
                             .c = context.inputGradient(kWeight)});
  }

  void activate(OpContext& context, const ConstMatrix& z, const Matrix& h) const {
    if (settings.isSoftmax) return context.run(kernel::Softmax{.x = z, .y = h});
    context.run(kernel::Unary{.function = settings.function, .x = z, .y = storeIn(h)});
  }

  void activationGradient(OpContext& context, const ConstMatrix& z, const ConstMatrix& h,
                          const ConstMatrix& dh, const Matrix& dz) const {
    if (settings.isSoftmax)
      return context.run(kernel::SoftmaxGradient{.y = h, .dy = dh, .dx = storeIn(dz)});
    context.run(kernel::UnaryGradient{settings.function, z, h, dh, storeIn(dz)});
  }

  OpAttributes attributes() const override {
    return {"simple_rnn",
            {{"function", settings.function},
             {"is_softmax", settings.isSoftmax},
             {"reverse", settings.reversed}}};
  }

  SimpleRnnSettings settings;
};

}  // namespace

Value simpleRnn(Value x, Value weight, const SimpleRnnSettings& settings) {
  return x.graph->addNode(std::make_shared<SimpleRnnOp>(settings), {x, weight},
                          {x.type(), x.type()})[0];
}

}  // namespace paddle
