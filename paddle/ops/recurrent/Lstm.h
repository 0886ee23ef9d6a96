#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/RnnCells.h"

// The LSTM (Hochreiter and Schmidhuber, 1997) with peephole connections (Gers and Schmidhuber,
// 2000). x is the projected input, and h′ and c′ are the previous step's h and c.
//
// [a_g, a_i, a_f, a_o] = x + b + h′W
// i = gate(a_i + p_i ∘ c′)         f = gate(a_f + p_f ∘ c′)
// c = i ∘ candidate(a_g) + f ∘ c′  h = gate(a_o + p_o ∘ c) ∘ state(c)

namespace paddle {

struct LstmSettings {
  kernel::CellFunctions functions;
  bool reversed = false;
  bool carriesState = false;  // Sequence i starts where sequence i of the batch before ended.
};

/// h for every row of the sequences x. The bias is b, p_i, p_f, p_o.
Value lstm(Value x, Value weight, std::optional<Value> bias, const LstmSettings& settings);

/// h for one step, from the preactivations a and from c′.
Value lstmStep(Value sums, Value cellBefore, std::optional<Value> peepholes,
               const kernel::CellFunctions& functions);

/// The c of the named layer, if it is an `lstmStep`.
std::optional<Value> lstmStepCellState(Graph& graph, const std::string& layer);

}  // namespace paddle
