#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

struct AttentionSettings {
  int64_t heads = 1;  // Of the queries. The width of the keys tells how many they have.
  bool isCausal = false;
  float dropRate = 0;
};

/// Multi-head attention, as kernels/Attention.h describes it, within each innermost sequence. The
/// keys and the values must have the same steps. The result has those of the queries.
Value attention(Value queries, Value keys, Value values, const AttentionSettings& settings);

}  // namespace paddle
