#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// For each sequence, −ln Σ Π p[t][path t], over the paths that become its label when repeats are
/// merged and blanks then removed; 0 if there is no such path. `normByTimes` divides a sequence's
/// gradient by its length. It is worked out on the host.
Value ctcCost(Value p, Value labels, int32_t blank, bool normByTimes);

}  // namespace paddle
