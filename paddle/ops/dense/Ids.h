#pragma once

#include "paddle/graph/Graph.h"

// Ops that give an id for each row, or are steered by one. No gradient passes through ids.

namespace paddle {

/// The id 1 where `ids` has `wanted`, and 0 elsewhere.
Value equalsId(Value ids, int64_t wanted);

/// x in the rows that have the id `wanted`, and 0 in the others.
Value maskRowsById(Value ids, int32_t wanted, Value x);

/// x, as the value of a layer that has ids too.
Value withIds(Value x, Value ids);

/// The ids that `withIds` gave x, or else x itself.
Value idsOf(Value x);

/// Ids as a dense column. A dense value stays as it is.
Value toFloat(Value x);

}  // namespace paddle
