#include "paddle/ops/recurrent/Lstm.h"

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/kernels/RnnCells.h"
#include "paddle/ops/OptionalInput.h"
#include "paddle/ops/dense/PackedWeight.h"
#include "paddle/ops/recurrent/PackedSequenceOrder.h"
#include "paddle/ops/recurrent/Recurrence.h"
#include "paddle/ops/sequence/CarriedState.h"

namespace paddle {
namespace {

enum LstmOutput { kY, kCell, kGates, kStart };

/// A state matrix is [h, c], with a row for each sequence in sorted order.
struct LstmOp : Op, CarriedState {
  enum Input { kX, kWeight, kBias };

  LstmOp(int64_t units, const LstmSettings& given)
      : CarriedState(given.carriesState), size(units), settings(given) {}

  void forward(OpContext& context) const override {
    const Tensor& x = context.input(kX);
    PackedSequenceOrder& order =
        PackedSequenceOrder::threadLocal(x.sequences->starts, settings.reversed);
    const int32_t* packIndices = context.onDevice(order.packIndices());
    const Matrix y = context.newOutput(kY, x.rows, size, x.sequences);
    const Matrix cell = context.newOutput(kCell, x.rows, size, x.sequences);
    const Matrix gates = context.newOutput(kGates, x.rows, 4 * size, x.sequences);

    const int64_t count = x.sequences->count();
    const Matrix start = context.newOutput(kStart, count, 2 * size, nullptr);
    const Matrix initialState =
        carries() ? carried(context, count, 2 * size) : zeroedScratch(context, count, 2 * size);
    gatherRows(context, initialState, order.sortedIndices(), storeIn(start));
    const Matrix state = gatheredRows(context, initialState, order.sortedIndices());

    const PackedWeight weight(context, weightOf(context), false, order.stepCount());
    const Matrix recurrent = zeroedScratch(context, count, 4 * size);
    for (int64_t t = 0; t < order.stepCount(); ++t) {
      const Range running{0, order.batchSize(t)};
      const int32_t* stepRows = packIndices + order.step(t).begin;
      if (t > 0 || carries())
        weight.multiply(hOf(state).rowRange(running), storeIn(recurrent.rowRange(running)));
      context.run(kernel::LstmCell{
          .step = {settings.functions, running.end, size},
          .sums = {{x.matrix(), stepRows}, optionalInput(context, kBias), recurrent},
          .peepholes = optionalInput(context, kBias, 4 * size),
          .cellBefore = cOf(state),
          .gates = {gates, stepRows},
          .cell = {cell, stepRows},
          .y = {y, stepRows},
          .state = state});
    }
    if (carries()) gatherRows(context, state, order.unsortedIndices(), storeIn(initialState));
  }

  void backward(OpContext& context) const override {
    PackedSequenceOrder& order =
        PackedSequenceOrder::threadLocal(context.input(kX).sequences->starts, settings.reversed);
    const int32_t* packIndices = context.onDevice(order.packIndices());
    const ConstMatrix cell = context.output(kCell);
    const ConstMatrix start = context.output(kStart);
    const GradientBuffer dx(context, kX);
    const Matrix dState = zeroedScratch(context, start.rows, 2 * size);
    const Matrix dPeepholes = zeroedScratch(context, start.rows, 3 * size);
    const Matrix dRecurrent = zeroedScratch(context, start.rows, 4 * size);

    const PackedWeight weight(context, weightOf(context), true, order.stepCount());
    for (int64_t t = order.stepCount() - 1; t >= 0; --t) {
      const Range running{0, order.batchSize(t)};
      const int32_t* stepRows = packIndices + order.step(t).begin;
      context.run(kernel::LstmCellGradient{
          .step = {settings.functions, running.end, size},
          .peepholes = optionalInput(context, kBias, 4 * size),
          .cellBefore =
              t > 0 ? kernel::ConstIndexedMatrix{cell, packIndices + order.step(t - 1).begin}
                    : kernel::ConstIndexedMatrix{cOf(start)},
          .gates = {context.output(kGates), stepRows},
          .cell = {cell, stepRows},
          .dy = {context.outputGradient(kY), stepRows},
          .dyFromNext = hOf(dState),
          .dCell = cOf(dState),
          .dSums = {{dx.matrix(), stepRows}, dRecurrent},
          .dCellBefore = storeIn(cOf(dState)),
          .dPeepholes = addTo(dPeepholes)});
      if (t > 0)
        weight.multiply(dRecurrent.rowRange(running), storeIn(hOf(dState).rowRange(running)));
    }
    dx.commit();

    if (context.needsGradient(kWeight)) {
      const OutputView dw = subMatrix(context.inputGradient(kWeight), 0, size, 4 * size);
      const Matrix before = gatheredRows(context, context.output(kY), order.previousRows());
      context.run(kernel::Gemm{.a = before, .transposeA = true, .b = dx.matrix(), .c = dw});
      if (carries())  // dRecurrent holds the first step's gradient.
        context.run(
            kernel::Gemm{.a = hOf(start), .transposeA = true, .b = dRecurrent, .c = addTo(dw)});
    }
    if (needsOptionalGradient(context, kBias)) {
      const OutputView dBias = context.inputGradient(kBias);
      context.run(kernel::ColumnSums{dx.matrix(), subMatrix(dBias, 0, 1, 4 * size)});
      context.run(kernel::ColumnSums{dPeepholes, subMatrix(dBias, 4 * size, 1, 3 * size)});
    }
  }

  ConstMatrix weightOf(OpContext& context) const {
    return subMatrix(context.input(kWeight), 0, size, 4 * size);
  }
  template <class T>
  MatrixView<T> hOf(const MatrixView<T>& state) const {
    return state.columnRange({0, size});
  }
  template <class T>
  MatrixView<T> cOf(const MatrixView<T>& state) const {
    return state.columnRange({size, 2 * size});
  }

  OpAttributes attributes() const override {
    return cellAttributes("lstm", settings.functions, settings.reversed);
  }

  int64_t size;
  LstmSettings settings;
};

struct LstmStepOp : Op {
  enum Input { kSums, kCellBefore, kPeepholes };

  explicit LstmStepOp(const kernel::CellFunctions& given) : functions(given) {}

  void forward(OpContext& context) const override {
    const Matrix y = context.newOutput(kY);
    context.run(kernel::LstmCell{.step = {functions, y.rows, y.cols},
                                 .sums = {.x = {context.matrix(kSums)}},
                                 .peepholes = optionalInput(context, kPeepholes),
                                 .cellBefore = context.matrix(kCellBefore),
                                 .gates = {context.newOutput(kGates)},
                                 .cell = {context.newOutput(kCell)},
                                 .y = {y}});
  }

  void backward(OpContext& context) const override {
    const auto gradientOf = [&](int output) {
      return context.hasOutputGradient(output) ? context.outputGradient(output) : Matrix{};
    };
    const ConstMatrix cell = context.output(kCell);
    const GradientBuffer dSums(context, kSums);
    const bool trainsPeepholes = needsOptionalGradient(context, kPeepholes);
    const Matrix dPeepholes =
        trainsPeepholes ? context.scratch(cell.rows, 3 * cell.cols) : Matrix{};
    context.run(kernel::LstmCellGradient{.step = {functions, cell.rows, cell.cols},
                                         .peepholes = optionalInput(context, kPeepholes),
                                         .cellBefore = {context.matrix(kCellBefore)},
                                         .gates = {context.output(kGates)},
                                         .cell = {cell},
                                         .dy = {gradientOf(kY)},
                                         .dCell = gradientOf(kCell),
                                         .dSums = {.dx = {dSums.matrix()}},
                                         .dCellBefore = context.needsGradient(kCellBefore)
                                                            ? context.inputGradient(kCellBefore)
                                                            : OutputView{},
                                         .dPeepholes = storeIn(dPeepholes)});
    dSums.commit();
    if (trainsPeepholes) {
      context.run(kernel::ColumnSums{
          dPeepholes, subMatrix(context.inputGradient(kPeepholes), 0, 1, dPeepholes.cols)});
    }
  }

  OpAttributes attributes() const override { return cellAttributes("lstm_step", functions); }

  kernel::CellFunctions functions;
};

}  // namespace

Value lstm(Value x, Value weight, std::optional<Value> bias, const LstmSettings& settings) {
  const TensorType y = x.type().dense(x.width() / 4);
  return x.graph->addNode(std::make_shared<LstmOp>(y.width, settings),
                          withOptional({x, weight}, bias),
                          {y, y, x.type(), {TensorKind::kDense, 2 * y.width}})[kY];
}

Value lstmStep(Value sums, Value cellBefore, std::optional<Value> peepholes,
               const kernel::CellFunctions& functions) {
  const TensorType y = sums.type().dense(cellBefore.width());
  return sums.graph->addNode(std::make_shared<LstmStepOp>(functions),
                             withOptional({sums, cellBefore}, peepholes), {y, y, sums.type()})[kY];
}

std::optional<Value> lstmStepCellState(Graph& graph, const std::string& layer) {
  for (const Node& node : graph.nodes) {
    if (node.as<LstmStepOp>() && node.location.name == layer)
      return Value{&graph, node.outputs[kCell]};
  }
  return std::nullopt;
}

}  // namespace paddle
