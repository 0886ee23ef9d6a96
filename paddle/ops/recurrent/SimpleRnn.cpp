#include "paddle/ops/recurrent/SimpleRnn.h"

#include "paddle/kernels/Classification.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Products.h"
#include "paddle/ops/recurrent/PackedSequenceOrder.h"
#include "paddle/ops/recurrent/Recurrence.h"
#include "paddle/ops/sequence/CarriedState.h"

namespace paddle {
namespace {

/// It takes any activation, so it has no kernel of its own: it puts the rows in the order of time.
struct PlainRnnOp : Op, CarriesState {
  enum Input { kX, kWeight };
  enum Output { kY, kSums };

  explicit PlainRnnOp(const SimpleRnnSettings& given)
      : CarriesState(given.carriesState), settings(given) {}

  void forward(OpContext& context) const override {
    const std::vector<int32_t>& starts = context.input(kX).sequences->starts;
    const std::array<int32_t, 2> oneSequence{0, starts.back()};
    PackedSequenceOrder& order = carries()
                                     ? PackedSequenceOrder::threadLocal(oneSequence, false)
                                     : PackedSequenceOrder::threadLocal(starts, settings.reversed);
    const Matrix z = gatheredRows(context, context.matrix(kX), order.packIndices());
    const Matrix h = context.scratch(z.rows, z.cols);
    const PackedWeight weight(context, context.matrix(kWeight), false, order.stepCount());
    const Matrix kept = carries() ? carried(context, 1, z.cols) : Matrix{};

    Matrix before = kept;
    for (int64_t t = 0; t < order.stepCount(); ++t) {
      const Matrix sums = z.rowRange(order.step(t));
      if (before.rows > 0) weight.multiply(before.rowRange({0, sums.rows}), addTo(sums));
      before = h.rowRange(order.step(t));
      activate(context, sums, before);
    }
    if (carries()) context.run(kernel::Map{.x = before, .y = storeIn(kept)});
    gatherRows(context, h, order.unpackIndices(), storeIn(context.newOutput(kY)));
    const Matrix sums = context.newOutput(kSums);
    if (keepsArgument(settings.function))
      gatherRows(context, z, order.unpackIndices(), storeIn(sums));
  }

  void backward(OpContext& context) const override {
    PackedSequenceOrder& order =
        PackedSequenceOrder::threadLocal(context.input(kX).sequences->starts, settings.reversed);
    const Matrix h = gatheredRows(context, context.output(kY), order.packIndices());
    const Matrix z = keepsArgument(settings.function)
                         ? gatheredRows(context, context.output(kSums), order.packIndices())
                         : h;
    const Matrix dh = gatheredRows(context, context.outputGradient(kY), order.packIndices());
    const Matrix dz = context.scratch(h.rows, h.cols);
    const PackedWeight weight(context, context.matrix(kWeight), true, order.stepCount());
    for (int64_t t = order.stepCount() - 1; t >= 0; --t) {
      const Range now = order.step(t);
      deactivate(context, z.rowRange(now), h.rowRange(now), dh.rowRange(now), dz.rowRange(now));
      if (t > 0)
        weight.multiply(dz.rowRange(now),
                        addTo(dh.rowRange(order.step(t - 1)).rowRange({0, now.size()})));
    }

    const StoredGradient dx(context, kX);
    gatherRows(context, dz, order.unpackIndices(), storeIn(dx.matrix()));
    dx.handOver();
    if (!context.wantsGradient(kWeight)) return;
    context.run(kernel::Gemm{.a = gatheredRows(context, context.output(kY), order.previousRows()),
                             .transposeA = true,
                             .b = dx.matrix(),
                             .c = context.inputGradient(kWeight)});
  }

  void activate(OpContext& context, const ConstMatrix& z, const Matrix& h) const {
    if (settings.isSoftmax) return context.run(kernel::Softmax{.x = z, .y = h});
    context.run(kernel::Map{.function = settings.function, .x = z, .y = storeIn(h)});
  }

  void deactivate(OpContext& context, const ConstMatrix& z, const ConstMatrix& h,
                  const ConstMatrix& dh, const Matrix& dz) const {
    if (settings.isSoftmax)
      return context.run(kernel::SoftmaxGradient{.y = h, .dy = dh, .dx = storeIn(dz)});
    context.run(kernel::MapGradient{settings.function, z, h, dh, storeIn(dz)});
  }

  OpAttributes attributes() const override {
    return {"plain_rnn",
            {{"function", settings.function},
             {"is_softmax", settings.isSoftmax},
             {"reverse", settings.reversed}}};
  }

  SimpleRnnSettings settings;
};

}  // namespace

Value simpleRnn(Value x, Value weight, const SimpleRnnSettings& settings) {
  return x.graph->addNode(std::make_shared<PlainRnnOp>(settings), {x, weight},
                          {x.type(), x.type()})[0];
}

}  // namespace paddle
