#pragma once

#include <optional>

#include "paddle/tensor/Batch.h"

namespace paddle {

/// What a layer gave for a whole batch, in host memory.
struct LayerOutput {
  std::optional<HostTensor> value;
  std::optional<HostTensor> ids;
  std::optional<HostTensor> scores;  // Those that go with chosen or generated ids.
};

/// The threads' parts of a value, one after the other.
HostTensor joined(std::vector<HostTensor> parts);

/// The `count` best columns of each row, best first, and their values as the scores.
LayerOutput bestColumns(const HostTensor& rows, int64_t count);

/// The total score of each result of a search that lists several, as a row for each sample. A row
/// with fewer results than another ends with −∞.
HostTensor resultScores(const HostTensor& ids, const HostTensor& wordScores);

}  // namespace paddle
