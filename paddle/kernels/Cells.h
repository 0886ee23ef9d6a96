#pragma once

#include "paddle/kernels/Kinds.h"

// One time step of a recurrent cell of `size` units, for `rows` sequences. The formulas are in
// formulas/Cells-inl.h. An operand that is left out counts as 0, and a result that is left out is
// not written.

namespace paddle::kernel {

enum class CellFunction { kLinear, kSigmoid, kTanh, kRelu };

struct CellFunctions {
  CellFunction candidate = CellFunction::kTanh;
  CellFunction gate = CellFunction::kSigmoid;
  CellFunction state = CellFunction::kTanh;
};

/// A step's rows where they lie in the matrix of the whole batch, which thus needs no reordering.
template <class T>
struct PickedView {
  MatrixView<T> matrix;
  const int32_t* places = nullptr;  // Null: the first rows, in order.

  PADDLE_PORTABLE T* row(int64_t i) const { return matrix.row(places ? places[i] : i); }
};

using Picked = PickedView<float>;
using ConstPicked = PickedView<const float>;

struct CellStep {
  CellFunctions functions;
  int64_t rows = 0;
  int64_t size = 0;
};

/// The sums that go into a cell's gates: x + bias + h′W.
struct GateSums {
  ConstPicked x;
  const float* bias = nullptr;
  ConstMatrix product;
};

/// Their gradient, which is written twice: for the layer's input, and for the step's product.
struct GateSumsGradient {
  Picked dx;
  Matrix dProduct;
};

/// The blocks of the sums and of `gates` are candidate, input, forget and output.
struct LstmCell {
  CellStep step;
  GateSums sums;
  const float* peepholes = nullptr;
  ConstMatrix cellBefore;
  Picked gates;
  Picked cell;
  Picked y;
  Matrix state;  // y and the cell again, side by side. It may hold `cellBefore`.
};

struct LstmCellGradient {
  CellStep step;
  const float* peepholes = nullptr;
  ConstPicked cellBefore;
  ConstPicked gates;
  ConstPicked cell;
  ConstPicked dy;
  ConstMatrix dyFromNext;
  ConstMatrix dCell;
  GateSumsGradient dSums;
  OutputView dCellBefore;  // It may take the place of dCell.
  OutputView dPeepholes;   // Each row's share.
};

/// A GRU's step has two halves, with a product between them. The blocks of x and of `gates` are
/// update, reset and candidate.
struct GruGates {
  CellStep step;
  GateSums sums;
  ConstMatrix before;
  Picked gates;
  Matrix resetBefore;
};

struct GruOutput {
  CellStep step;
  GateSums sums;
  ConstMatrix before;
  Picked gates;
  Picked y;
  Matrix state;  // y again. It may take the place of `before`.
};

/// Of the update gate and the candidate. It starts `dBefore`, which may take dyFromNext's place.
struct GruOutputGradient {
  CellStep step;
  ConstPicked before;
  ConstPicked gates;
  ConstPicked dy;
  ConstMatrix dyFromNext;
  GateSumsGradient dSums;
  Matrix dBefore;
};

/// Of the reset gate. It adds to `dBefore`.
struct GruGatesGradient {
  CellStep step;
  ConstPicked before;
  ConstPicked gates;
  ConstMatrix dResetBefore;
  GateSumsGradient dSums;
  Matrix dBefore;
};

/// For each row of the batch, the next row along each axis of its grid, or −1 at the edge.
struct Neighbors {
  const int32_t* rows = nullptr;
  int64_t axes = 0;

  PADDLE_PORTABLE int32_t of(int64_t row, int64_t axis) const { return rows[row * axes + axis]; }
};

/// An LSTM cell with a cell before it, and a forget gate, for each axis of a grid.
struct GridCell {
  CellStep step;
  GateSums sums;
  const float* peepholes = nullptr;
  Neighbors earlier;
  Picked gates;
  Picked cell;
  Picked y;
};

struct GridCellGradient {
  CellStep step;
  const float* peepholes = nullptr;
  Neighbors earlier;
  Neighbors later;
  Neighbors laterInFront;  // The same by their places in the next step, as in `dyFromLater`.
  ConstPicked gates;
  ConstPicked cell;
  ConstPicked dy;
  ConstMatrix dyFromLater;
  GateSumsGradient dSums;
  Picked dEarlierCells;  // A block for each axis. Those of the later cells are read.
  Picked dPeepholes;
};

using CellsKernels = List<LstmCell, LstmCellGradient, GruGates, GruOutput, GruOutputGradient,
                          GruGatesGradient, GridCell, GridCellGradient>;

}  // namespace paddle::kernel
