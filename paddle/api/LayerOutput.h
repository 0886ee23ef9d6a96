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

/// Concatenates the replicas' parts of a value.
HostTensor concatenate(std::vector<HostTensor> parts);

/// Top-k: the `count` largest columns of each row as ids, largest first, and their values as
/// scores.
LayerOutput topColumns(const HostTensor& rows, int64_t count);

/// For a beam search that returns several results: a row for each sample with the total score of
/// each result, padded with −∞.
HostTensor resultScores(const HostTensor& ids, const HostTensor& wordScores);

}  // namespace paddle
