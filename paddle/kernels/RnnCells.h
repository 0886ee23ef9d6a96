#pragma once

#include "paddle/kernels/KernelTraits.h"

// One time step of an LSTM, a GRU or a grid LSTM cell of `size` units, for `rows` sequences. The
// formulas are in formulas/RnnCells-inl.h. An input that is left out counts as 0, and an output
// that is left out is not written.

namespace paddle::kernel {

enum class CellFunction { kLinear, kSigmoid, kTanh, kRelu };

struct CellFunctions {
  CellFunction candidate = CellFunction::kTanh;
  CellFunction gate = CellFunction::kSigmoid;
  CellFunction state = CellFunction::kTanh;
};

/// The rows of one time step, addressed by index in the matrix of the whole batch, which thus needs
/// no reordering.
template <class T>
struct IndexedView {
  MatrixView<T> matrix;
  const int32_t* indices = nullptr;  // Null: the first rows, in order.

  PADDLE_HOST_DEVICE T* row(int64_t i) const { return matrix.row(indices ? indices[i] : i); }
};

using IndexedMatrix = IndexedView<float>;
using ConstIndexedMatrix = IndexedView<const float>;

struct CellStep {
  CellFunctions functions;
  int64_t rows = 0;
  int64_t size = 0;
};

/// The pre-activations of a cell's gates, as three summands: x + bias + h[t − 1] · W.
struct PreActivations {
  ConstIndexedMatrix x;
  const float* bias = nullptr;
  ConstMatrix recurrent;
};

/// Their gradient, which is written twice: for the layer's input, and for the recurrent GEMM.
struct PreActivationsGradient {
  IndexedMatrix dx;
  Matrix dRecurrent;
};

/// An LSTM with peepholes (Gers and Schmidhuber, 2000). The blocks of the pre-activations and of
/// `gates` are candidate, input, forget and output.
struct LstmCell {
  CellStep step;
  PreActivations sums;
  const float* peepholes = nullptr;
  ConstMatrix cellBefore;
  IndexedMatrix gates;
  IndexedMatrix cell;
  IndexedMatrix y;
  Matrix state;  // y and the cell again, side by side. It may alias `cellBefore`.
};

struct LstmCellGradient {
  CellStep step;
  const float* peepholes = nullptr;
  ConstIndexedMatrix cellBefore;
  ConstIndexedMatrix gates;
  ConstIndexedMatrix cell;
  ConstIndexedMatrix dy;
  ConstMatrix dyFromNext;
  ConstMatrix dCell;
  PreActivationsGradient dSums;
  OutputView dCellBefore;  // It may alias `dCell`.
  OutputView dPeepholes;   // Each row's contribution.
};

/// The first half of a GRU step (Cho et al., 2014). A GEMM of `resetBefore` comes between the
/// halves. The blocks of x and of `gates` are update, reset and candidate.
struct GruGates {
  CellStep step;
  PreActivations sums;
  ConstMatrix before;
  IndexedMatrix gates;
  Matrix resetBefore;
};

/// The second half.
struct GruOutput {
  CellStep step;
  PreActivations sums;
  ConstMatrix before;
  IndexedMatrix gates;
  IndexedMatrix y;
  Matrix state;  // y again. It may alias `before`.
};

/// The gradients of the update gate and the candidate. It overwrites `dBefore`, which may alias
/// `dyFromNext`.
struct GruOutputGradient {
  CellStep step;
  ConstIndexedMatrix before;
  ConstIndexedMatrix gates;
  ConstIndexedMatrix dy;
  ConstMatrix dyFromNext;
  PreActivationsGradient dSums;
  Matrix dBefore;
};

/// The gradient of the reset gate. It adds to `dBefore`.
struct GruGatesGradient {
  CellStep step;
  ConstIndexedMatrix before;
  ConstIndexedMatrix gates;
  ConstMatrix dResetBefore;
  PreActivationsGradient dSums;
  Matrix dBefore;
};

/// For each row of the batch, the next row along each axis of its grid, or −1 at the edge.
struct Neighbors {
  const int32_t* rows = nullptr;
  int64_t axes = 0;

  PADDLE_HOST_DEVICE int32_t of(int64_t row, int64_t axis) const { return rows[row * axes + axis]; }
};

/// A multi-dimensional LSTM (Graves et al., 2007), with a previous cell and a forget gate for each
/// axis of a grid.
struct GridLstmCell {
  CellStep step;
  PreActivations sums;
  const float* peepholes = nullptr;
  Neighbors earlier;
  IndexedMatrix gates;
  IndexedMatrix cell;
  IndexedMatrix y;
};

struct GridLstmCellGradient {
  CellStep step;
  const float* peepholes = nullptr;
  Neighbors earlier;
  Neighbors later;
  Neighbors laterInStep;  // The same, as rows of `dyFromLater`.
  ConstIndexedMatrix gates;
  ConstIndexedMatrix cell;
  ConstIndexedMatrix dy;
  ConstMatrix dyFromLater;
  PreActivationsGradient dSums;
  IndexedMatrix dEarlierCells;  // A block for each axis. Those of the later cells are read.
  IndexedMatrix dPeepholes;
};

using RnnCellsKernels = List<LstmCell, LstmCellGradient, GruGates, GruOutput, GruOutputGradient,
                             GruGatesGradient, GridLstmCell, GridLstmCellGradient>;

}  // namespace paddle::kernel
