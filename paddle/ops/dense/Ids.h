#pragma once

#include "paddle/graph/Graph.h"

// Ops on ids, which are one integer for each row. No gradient flows through ids.

namespace paddle {

/// The id 1 where `ids` has `wanted`, and 0 elsewhere.
Value equalsId(Value ids, int64_t wanted);

/// x in the rows whose id is `wanted`, and 0 in the others.
Value maskRowsById(Value ids, int32_t wanted, Value x);

/// weights[id] for each row, or 1 for an id that is out of their range.
Value weightOfId(Value ids, std::vector<float> weights);

/// x with ids attached, for a layer such as crf_decoding that outputs both. It passes no gradient.
Value withIds(Value x, Value ids);

/// The ids that `withIds` attached to x, or x itself if there are none.
Value idsOf(Value x);

/// Casts ids to a dense value of width 1. A dense value is returned as it is.
Value toFloat(Value x);

}  // namespace paddle
