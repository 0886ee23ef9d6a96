#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// What a single-shot detector says about its priors. `offsets` and `logits` have a row for each
/// image, which holds the numbers of one prior after another.
struct BoxPredictions {
  Value priors;
  Value offsets;
  Value logits;
  int32_t classCount = 0;
  int32_t background = 0;
};

}  // namespace paddle
