#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/RnnCells.h"

// The GRU (Cho et al., 2014). x is the projected input, and h′ is the previous step's h. As in the
// paper, and unlike cuDNN, the reset gate is applied before the matmul.
//
// [a_u, a_r, a_c] = x + b          [u, r] = gate([a_u, a_r] + h′W_g)
// h = (1 − u) ∘ h′ + u ∘ candidate(a_c + (r ∘ h′) W_c)
//
// The weight holds all of W_g, which is H × 2H, and then W_c.

namespace paddle {

/// h for every row of the sequences x.
Value gru(Value x, Value weight, std::optional<Value> bias, const kernel::CellFunctions& functions,
          bool reversed);

/// h for one step.
Value gruStep(Value x, Value before, Value weight, std::optional<Value> bias,
              const kernel::CellFunctions& functions);

}  // namespace paddle
