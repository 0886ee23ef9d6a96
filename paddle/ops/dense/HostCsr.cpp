#include "paddle/ops/dense/HostCsr.h"

#include <numeric>

namespace paddle {

void HostCsr::clear() {
  starts.assign(1, 0);
  columns.clear();
  values.clear();
}

// A counting sort by column, so that a gradient is always summed in the same order.
void HostCsr::transposeInto(HostCsr& result, int64_t width) const {
  result.starts.assign(width + 1, 0);
  result.columns.resize(columns.size());
  result.values.resize(columns.size());
  for (const int32_t column : columns) ++result.starts[column];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  for (int64_t row = rows() - 1; row >= 0; --row) {
    for (int32_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      const int32_t index = --result.starts[columns[entry]];
      result.columns[index] = static_cast<int32_t>(row);
      result.values[index] = values[entry];
    }
  }
}

CsrView HostCsr::onDevice(OpContext& context) const {
  return {.rows = rows(),
          .nnz = std::ssize(columns),
          .rowOffsets = context.onDevice(starts),
          .columnIndices = context.onDevice(columns),
          .values = context.onDevice(values)};
}

}  // namespace paddle
