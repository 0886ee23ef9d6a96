#pragma once

#include <optional>

#include "paddle/tensor/Batch.h"

namespace paddle {

/// What a layer gave for a whole batch, in host memory.
struct LayerOutput {
  std::optional<Column> value;
  std::optional<Column> ids;
  std::optional<Column> scores;  // Those that go with chosen or generated ids.
};

/// The threads' parts of a value, one after the other.
Column joined(std::vector<Column> parts);

/// The `count` best columns of each row, best first, and their values as the scores.
LayerOutput bestColumns(const Column& rows, int64_t count);

/// The total score of each result of a search that lists several, as a row for each sample. A row
/// with fewer results than another ends with −∞.
Column resultScores(const Column& ids, const Column& wordScores);

}  // namespace paddle
