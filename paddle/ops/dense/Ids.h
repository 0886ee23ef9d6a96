#pragma once

#include "paddle/graph/Graph.h"

// Ops that give an id for each row, or are steered by one. No gradient passes through ids.

namespace paddle {

/// The column of each row's largest value; the first one on a tie.
Value argmax(Value x);

/// A column for each row, drawn with the probabilities x. The last takes whatever is left of 1.
Value multinomial(Value x);

/// The id 1 where `ids` has `wanted`, and 0 elsewhere.
Value matchId(Value ids, int64_t wanted);

/// x in the rows that have the id `wanted`, and 0 in the others.
Value rowsWithId(Value ids, int32_t wanted, Value x);

/// x, as the value of a layer that has ids too.
Value withIds(Value x, Value ids);
/// The ids that `withIds` gave x, or else x itself.
Value idsOf(Value x);

}  // namespace paddle
