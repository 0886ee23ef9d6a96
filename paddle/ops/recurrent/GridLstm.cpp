#include "paddle/ops/recurrent/GridLstm.h"

#include <numeric>

#include "paddle/kernels/Gemm.h"

#include "paddle/kernels/Reductions.h"
#include "paddle/kernels/RnnCells.h"
#include "paddle/ops/OptionalInput.h"
#include "paddle/ops/dense/PackedWeight.h"
#include "paddle/ops/recurrent/Recurrence.h"
#include "paddle/ops/sequence/WeightedGather.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// The rows of all grids, grouped into anti-diagonals by their distance from the starting corner.
/// Each wavefront depends only on the one before, so it is computed in one step.
struct Wavefronts {
  Wavefronts(const SequenceOffsets& x, const std::vector<bool>& upwards)
      : axes(std::ssize(upwards)) {
    if (axes > 1 && std::ssize(x.grid) != axes)
      fail("it needs grids of {} dimensions; block_expand_layer makes them, with 2", axes);
    earlier.resize(x.starts.back() * axes);
    later.resize(earlier.size());
    std::vector<int32_t> ranks;
    for (int64_t i = 0; i < x.count(); ++i) {
      const Range rows = segmentOf(x.starts, i);
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        int64_t distance = 0;
        for (int64_t axis = axes - 1, stride = 1; axis >= 0; --axis) {
          const int64_t side = axes > 1 ? x.grid[axis] : rows.size();
          const int64_t at = (row - rows.begin) / stride % side;
          const int64_t walked = upwards[axis] ? at : side - 1 - at;
          const int64_t onward = upwards[axis] ? stride : -stride;
          earlier[row * axes + axis] = walked > 0 ? static_cast<int32_t>(row - onward) : -1;
          later[row * axes + axis] = walked < side - 1 ? static_cast<int32_t>(row + onward) : -1;
          distance += walked;
          stride *= side;
        }
        if (distance >= std::ssize(fronts)) fronts.resize(distance + 1);
        ranks.push_back(static_cast<int32_t>(fronts[distance].size()));
        fronts[distance].push_back(static_cast<int32_t>(row));
      }
    }
    for (const int32_t row : later) laterInFront.push_back(row < 0 ? -1 : ranks[row]);
  }

  /// For each of `rows`, the sum of y over its predecessors along all axes.
  void sumEarlier(OpContext& context, const std::vector<int32_t>& rows, const ConstMatrix& y,
                  const Matrix& sums) const {
    WeightedGather& gather = WeightedGather::threadLocal();
    for (const int32_t row : rows) {
      for (const int32_t neighbor : std::span(earlier).subspan(row * axes, axes)) {
        if (neighbor >= 0) gather.add(neighbor);
      }
      gather.endRow();
    }
    gather.apply(context, 0, y, storeIn(sums));
  }

  int64_t axes;
  std::vector<std::vector<int32_t>> fronts;
  /// For each row and axis: the previous row, the next row, and the index of the next row within
  /// its wavefront. −1 at the border.
  std::vector<int32_t> earlier;
  std::vector<int32_t> later;
  std::vector<int32_t> laterInFront;
};

struct GridLstmOp : Op {
  enum Input { kX, kWeight, kBias };
  enum Output { kY, kCell, kGates };

  GridLstmOp(const kernel::CellFunctions& given, std::vector<bool> directions)
      : functions(given), upwards(std::move(directions)) {}

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(kX);
    const Wavefronts walk(*context.input(kX).sequences, upwards);
    const kernel::Neighbors earlier{context.onDevice(walk.earlier), walk.axes};
    const Matrix y = context.newOutput(kY);
    const Matrix cell = context.newOutput(kCell);
    const Matrix gates = context.newOutput(kGates);
    const Matrix before = context.scratch(x.rows, y.cols);
    const Matrix recurrent = context.scratch(x.rows, x.cols);
    const PackedWeight weight(context, subMatrix(context.input(kWeight), 0, y.cols, x.cols), false,
                              std::ssize(walk.fronts));
    for (const std::vector<int32_t>& front : walk.fronts) {
      const Range rows{0, std::ssize(front)};
      const int32_t* stepRows = context.onDevice(front);
      walk.sumEarlier(context, front, y, before.rowRange(rows));
      weight.multiply(before.rowRange(rows), storeIn(recurrent.rowRange(rows)));
      context.run(
          kernel::GridLstmCell{.step = {functions, rows.end, y.cols},
                               .sums = {{x, stepRows}, optionalInput(context, kBias), recurrent},
                               .peepholes = optionalInput(context, kBias, x.cols),
                               .earlier = earlier,
                               .gates = {gates, stepRows},
                               .cell = {cell, stepRows},
                               .y = {y, stepRows}});
    }
  }

  void backward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(kX);
    const ConstMatrix y = context.output(kY);
    const Wavefronts walk(*context.input(kX).sequences, upwards);
    const kernel::Neighbors earlier{context.onDevice(walk.earlier), walk.axes};
    const kernel::Neighbors later{context.onDevice(walk.later), walk.axes};
    const GradientBuffer dx(context, kX);
    const Matrix dRecurrent = context.scratch(x.rows, x.cols);
    const Matrix dBefore = context.scratch(x.rows, y.cols);
    const Matrix dEarlierCells = context.scratch(x.rows, walk.axes * y.cols);
    const Matrix dPeepholes = context.scratch(x.rows, x.cols - y.cols);
    const PackedWeight weight(context, subMatrix(context.input(kWeight), 0, y.cols, x.cols), true,
                              std::ssize(walk.fronts));
    const kernel::Neighbors laterInFront{context.onDevice(walk.laterInFront), walk.axes};
    for (auto front = walk.fronts.rbegin(); front != walk.fronts.rend(); ++front) {
      const Range rows{0, std::ssize(*front)};
      const int32_t* stepRows = context.onDevice(*front);
      context.run(kernel::GridLstmCellGradient{.step = {functions, rows.end, y.cols},
                                               .peepholes = optionalInput(context, kBias, x.cols),
                                               .earlier = earlier,
                                               .later = later,
                                               .laterInStep = laterInFront,
                                               .gates = {context.output(kGates), stepRows},
                                               .cell = {context.output(kCell), stepRows},
                                               .dy = {context.outputGradient(kY), stepRows},
                                               .dyFromLater = dBefore,
                                               .dSums = {{dx.matrix(), stepRows}, dRecurrent},
                                               .dEarlierCells = {dEarlierCells, stepRows},
                                               .dPeepholes = {dPeepholes, stepRows}});
      weight.multiply(dRecurrent.rowRange(rows), storeIn(dBefore.rowRange(rows)));
    }
    dx.commit();

    if (context.needsGradient(kWeight)) {
      std::vector<int32_t> everyRow(x.rows);
      std::iota(everyRow.begin(), everyRow.end(), 0);
      const Matrix before = context.scratch(x.rows, y.cols);
      walk.sumEarlier(context, everyRow, y, before);
      context.run(kernel::Gemm{.a = before,
                               .transposeA = true,
                               .b = dx.matrix(),
                               .c = subMatrix(context.inputGradient(kWeight), 0, y.cols, x.cols)});
    }
    if (needsOptionalGradient(context, kBias)) {
      const OutputView dBias = context.inputGradient(kBias);
      context.run(kernel::ColumnSums{dx.matrix(), subMatrix(dBias, 0, 1, x.cols)});
      context.run(kernel::ColumnSums{dPeepholes, subMatrix(dBias, x.cols, 1, dPeepholes.cols)});
    }
  }

  kernel::CellFunctions functions;
  std::vector<bool> upwards;
};

}  // namespace

Value gridLstm(Value x, Value weight, std::optional<Value> bias,
               const kernel::CellFunctions& functions, std::vector<bool> upwards) {
  const TensorType y = x.type().dense(x.width() / (3 + std::ssize(upwards)));
  return x.graph->addNode(std::make_shared<GridLstmOp>(functions, std::move(upwards)),
                          withOptional({x, weight}, bias), {y, y, x.type()})[0];
}

}  // namespace paddle
