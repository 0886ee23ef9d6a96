#include "paddle/api/LayerOutput.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "paddle/base/Error.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

void appendOffsets(std::vector<int32_t>& offsets, const std::vector<int32_t>& more) {
  const int32_t shift = offsets.back();
  for (size_t i = 1; i < more.size(); ++i) offsets.push_back(more[i] + shift);
}

}  // namespace

HostTensor concatenate(std::vector<HostTensor> parts) {
  HostTensor whole = std::move(parts.front());
  for (const HostTensor& part : std::span(parts).subspan(1)) {
    if (part.type.width != whole.type.width)
      fail("the width of this output depends on the batch, so it needs --trainer_count=1");
    whole.values.insert(whole.values.end(), part.values.begin(), part.values.end());
    whole.ids.insert(whole.ids.end(), part.ids.begin(), part.ids.end());
    appendOffsets(whole.rowOffsets, part.rowOffsets);
    appendOffsets(whole.sequences.starts, part.sequences.starts);
    appendOffsets(whole.sequences.subStarts, part.sequences.subStarts);
    appendOffsets(whole.sequences.firstSubSequences, part.sequences.firstSubSequences);
  }
  return whole;
}

LayerOutput topColumns(const HostTensor& rows, int64_t count) {
  const int64_t width = rows.type.width;
  count = std::min(count, width);
  HostTensor ids{.type = {TensorKind::kId, width, rows.type.level}, .sequences = rows.sequences};
  HostTensor scores{.type = rows.type.dense(count), .sequences = rows.sequences};
  for (int64_t row = 0; row < rows.rows(); ++row) {
    const std::span<const float> values = rowOf(rows, row);
    for (const int32_t column : topKIndices(values, count)) {
      ids.ids.push_back(column);
      scores.values.push_back(values[column]);
    }
  }
  return {.ids = std::move(ids), .scores = std::move(scores)};
}

// In `ids` a result is its length, its ids and −1. In `wordScores` it is its scores and −1.
HostTensor resultScores(const HostTensor& ids, const HostTensor& wordScores) {
  std::vector<std::vector<float>> totals(ids.sequences.count());
  size_t most = 0;
  auto score = wordScores.values.begin();
  for (size_t sample = 0; sample < totals.size(); ++sample) {
    const Range own = ids.rowsOf(static_cast<int64_t>(sample));
    for (int64_t at = own.begin; at < own.end; at += ids.ids[at] + 2) {
      totals[sample].push_back(std::accumulate(score, score + ids.ids[at], 0.0F));
      score += ids.ids[at] + 1;
    }
    most = std::max(most, totals[sample].size());
  }
  HostTensor column{.type = {TensorKind::kDense, static_cast<int64_t>(most)}};
  for (std::vector<float>& row : totals) {
    row.resize(most, -std::numeric_limits<float>::infinity());
    column.values.insert(column.values.end(), row.begin(), row.end());
  }
  return column;
}

}  // namespace paddle
