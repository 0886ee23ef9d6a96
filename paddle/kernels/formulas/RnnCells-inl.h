// Each kernel of RnnCells.h as `compute(kernel, row, at)`, where `at` loads and stores some
// units of a block: a vector of them on the CPU, one on a GPU. Include it after Functions-inl.h.

template <class V>
PADDLE_FORMULA V value(kernel::CellFunction f, V x) {
  if (f == kernel::CellFunction::kSigmoid) return value(fn::Sigmoid{}, x);
  if (f == kernel::CellFunction::kTanh) return value(fn::Tanh{}, x);
  return f == kernel::CellFunction::kRelu ? value(fn::Relu{}, x) : x;
}

template <class V>
PADDLE_FORMULA V derivativeAt(kernel::CellFunction f, V y) {
  if (f == kernel::CellFunction::kSigmoid) return derivative(fn::Sigmoid{}, y, y);
  if (f == kernel::CellFunction::kTanh) return derivative(fn::Tanh{}, y, y);
  return f == kernel::CellFunction::kRelu ? derivative(fn::Relu{}, y, y) : V(1);
}

/// The units that one call works on, in any block of any operand.
template <class At>
struct Units {
  using V = decltype(At{}.load(nullptr));

  PADDLE_FORMULA V load(const float* blocks, int64_t block = 0) const {
    return blocks ? at.load(blocks + block * size) : V(0);
  }
  template <class Rows>
  PADDLE_FORMULA V get(const Rows& rows, int64_t block = 0) const {
    return load(rows.row(row), block);
  }
  PADDLE_FORMULA V get(const kernel::PreActivations& sums, int64_t block) const {
    return get(sums.x, block) + load(sums.bias, block) + get(sums.recurrent, block);
  }
  /// From a row of the batch, where −1 is none.
  PADDLE_FORMULA V getAt(const ConstMatrix& batch, int32_t index, int64_t block = 0) const {
    return load(index < 0 ? nullptr : batch.row(index), block);
  }

  template <class Rows>
  PADDLE_FORMULA void set(const Rows& rows, int64_t block, V x) const {
    if (float* blocks = rows.row(row)) at.store(blocks + block * size, x);
  }
  PADDLE_FORMULA void set(const OutputView& out, int64_t block, V x) const {
    set<Matrix>(out, block, out.accumulates ? get(out, block) + x : x);
  }
  PADDLE_FORMULA void set(const kernel::PreActivationsGradient& dSums, int64_t block, V x) const {
    set(dSums.dx, block, x);
    set(dSums.dRecurrent, block, x);
  }

  At at;
  int64_t row;
  int64_t size;
};

template <class At>
PADDLE_FORMULA void compute(const kernel::LstmCell& k, int64_t row, At at) {
  const Units<At> u{at, row, k.step.size};
  const kernel::CellFunctions& act = k.step.functions;
  const auto before = u.get(k.cellBefore);
  const auto g = value(act.candidate, u.get(k.sums, 0));
  const auto i = value(act.gate, u.get(k.sums, 1) + u.load(k.peepholes, 0) * before);
  const auto f = value(act.gate, u.get(k.sums, 2) + u.load(k.peepholes, 1) * before);
  const auto c = i * g + f * before;
  const auto o = value(act.gate, u.get(k.sums, 3) + u.load(k.peepholes, 2) * c);
  const auto y = o * value(act.state, c);
  u.set(k.gates, 0, g);
  u.set(k.gates, 1, i);
  u.set(k.gates, 2, f);
  u.set(k.gates, 3, o);
  u.set(k.cell, 0, c);
  u.set(k.y, 0, y);
  u.set(k.state, 0, y);
  u.set(k.state, 1, c);
}

template <class At>
PADDLE_FORMULA void compute(const kernel::LstmCellGradient& k, int64_t row, At at) {
  const Units<At> u{at, row, k.step.size};
  const kernel::CellFunctions& act = k.step.functions;
  const auto g = u.get(k.gates, 0);
  const auto i = u.get(k.gates, 1);
  const auto f = u.get(k.gates, 2);
  const auto o = u.get(k.gates, 3);
  const auto c = u.get(k.cell);
  const auto before = u.get(k.cellBefore);
  const auto activated = value(act.state, c);

  const auto dy = u.get(k.dy) + u.get(k.dyFromNext);
  const auto dO = dy * activated * derivativeAt(act.gate, o);
  const auto dC =
      u.get(k.dCell) + dy * o * derivativeAt(act.state, activated) + dO * u.load(k.peepholes, 2);
  const auto dI = dC * g * derivativeAt(act.gate, i);
  const auto dF = dC * before * derivativeAt(act.gate, f);
  u.set(k.dSums, 0, dC * i * derivativeAt(act.candidate, g));
  u.set(k.dSums, 1, dI);
  u.set(k.dSums, 2, dF);
  u.set(k.dSums, 3, dO);
  u.set(k.dCellBefore, 0, dC * f + dI * u.load(k.peepholes, 0) + dF * u.load(k.peepholes, 1));
  u.set(k.dPeepholes, 0, dI * before);
  u.set(k.dPeepholes, 1, dF * before);
  u.set(k.dPeepholes, 2, dO * c);
}

template <class At>
PADDLE_FORMULA void compute(const kernel::GruGates& k, int64_t row, At at) {
  const Units<At> u{at, row, k.step.size};
  const auto reset = value(k.step.functions.gate, u.get(k.sums, 1));
  u.set(k.gates, 0, value(k.step.functions.gate, u.get(k.sums, 0)));
  u.set(k.gates, 1, reset);
  u.set(k.resetBefore, 0, reset * u.get(k.before));
}

template <class At>
PADDLE_FORMULA void compute(const kernel::GruOutput& k, int64_t row, At at) {
  const Units<At> u{at, row, k.step.size};
  const auto update = u.get(k.gates, 0);
  const auto candidate = value(k.step.functions.candidate, u.get(k.sums, 2));
  const auto y = (1 - update) * u.get(k.before) + update * candidate;
  u.set(k.gates, 2, candidate);
  u.set(k.y, 0, y);
  u.set(k.state, 0, y);
}

template <class At>
PADDLE_FORMULA void compute(const kernel::GruOutputGradient& k, int64_t row, At at) {
  const Units<At> u{at, row, k.step.size};
  const kernel::CellFunctions& act = k.step.functions;
  const auto update = u.get(k.gates, 0);
  const auto candidate = u.get(k.gates, 2);
  const auto dy = u.get(k.dy) + u.get(k.dyFromNext);
  u.set(k.dSums, 0, dy * (candidate - u.get(k.before)) * derivativeAt(act.gate, update));
  u.set(k.dSums, 2, dy * update * derivativeAt(act.candidate, candidate));
  u.set(k.dBefore, 0, dy * (1 - update));
}

template <class At>
PADDLE_FORMULA void compute(const kernel::GruGatesGradient& k, int64_t row, At at) {
  const Units<At> u{at, row, k.step.size};
  const auto reset = u.get(k.gates, 1);
  const auto dResetBefore = u.get(k.dResetBefore);
  u.set(k.dSums, 1, dResetBefore * u.get(k.before) * derivativeAt(k.step.functions.gate, reset));
  u.set(k.dBefore, 0, u.get(k.dBefore) + dResetBefore * reset);
}

template <class At>
PADDLE_FORMULA void compute(const kernel::GridLstmCell& k, int64_t row, At at) {
  const Units<At> u{at, row, k.step.size};
  const kernel::CellFunctions& act = k.step.functions;
  const int64_t axes = k.earlier.axes;
  typename Units<At>::V allBefore = 0;
  typename Units<At>::V kept = 0;
  for (int64_t axis = 0; axis < axes; ++axis) {
    const auto before = u.getAt(k.cell.matrix, k.earlier.of(k.cell.indices[row], axis));
    const auto f =
        value(act.gate, u.get(k.sums, 2 + axis) + u.load(k.peepholes, 1 + axis) * before);
    u.set(k.gates, 2 + axis, f);
    allBefore = allBefore + before;
    kept = kept + f * before;
  }
  const auto g = value(act.candidate, u.get(k.sums, 0));
  const auto i = value(act.gate, u.get(k.sums, 1) + u.load(k.peepholes, 0) * allBefore);
  const auto c = i * g + kept;
  const auto o = value(act.gate, u.get(k.sums, 2 + axes) + u.load(k.peepholes, 1 + axes) * c);
  u.set(k.gates, 0, g);
  u.set(k.gates, 1, i);
  u.set(k.gates, 2 + axes, o);
  u.set(k.cell, 0, c);
  u.set(k.y, 0, o * value(act.state, c));
}

template <class At>
PADDLE_FORMULA void compute(const kernel::GridLstmCellGradient& k, int64_t row, At at) {
  const Units<At> u{at, row, k.step.size};
  const kernel::CellFunctions& act = k.step.functions;
  const int64_t axes = k.earlier.axes;
  const int32_t index = k.cell.indices[row];
  const auto g = u.get(k.gates, 0);
  const auto i = u.get(k.gates, 1);
  const auto o = u.get(k.gates, 2 + axes);
  const auto c = u.get(k.cell);
  const auto activated = value(act.state, c);

  auto dy = u.get(k.dy);
  typename Units<At>::V dC = 0;
  for (int64_t axis = 0; axis < axes; ++axis) {
    dy = dy + u.getAt(k.dyFromLater, k.laterInStep.of(index, axis));
    dC = dC + u.getAt(k.dEarlierCells.matrix, k.later.of(index, axis), axis);
  }
  const auto dO = dy * activated * derivativeAt(act.gate, o);
  dC = dC + dy * o * derivativeAt(act.state, activated) + dO * u.load(k.peepholes, 1 + axes);
  const auto dI = dC * g * derivativeAt(act.gate, i);

  typename Units<At>::V allBefore = 0;
  for (int64_t axis = 0; axis < axes; ++axis) {
    const auto before = u.getAt(k.cell.matrix, k.earlier.of(index, axis));
    const auto f = u.get(k.gates, 2 + axis);
    const auto dF = dC * before * derivativeAt(act.gate, f);
    u.set(k.dSums, 2 + axis, dF);
    u.set(k.dEarlierCells, axis,
          dC * f + dI * u.load(k.peepholes, 0) + dF * u.load(k.peepholes, 1 + axis));
    u.set(k.dPeepholes, 1 + axis, dF * before);
    allBefore = allBefore + before;
  }
  u.set(k.dSums, 0, dC * i * derivativeAt(act.candidate, g));
  u.set(k.dSums, 1, dI);
  u.set(k.dSums, 2 + axes, dO);
  u.set(k.dPeepholes, 0, dI * allBefore);
  u.set(k.dPeepholes, 1 + axes, dO * c);
}
