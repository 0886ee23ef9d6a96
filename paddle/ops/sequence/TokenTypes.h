#pragma once

#include <optional>

#include "paddle/graph/Graph.h"

namespace paddle {

/// BERT's token type ids: 1 for the steps after a sequence's first `separator`, and 0 for the
/// others. Without a separator all are 0. `count` is the size of the result.
Value tokenTypes(Value ids, std::optional<int64_t> separator, int64_t count);

}  // namespace paddle
