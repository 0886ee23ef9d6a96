#pragma once

#include "paddle/tensor/Batch.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// A value in one step: a view of its rows on the device, and of their grouping on the host.
struct Tensor {
  Type type;
  int64_t rows = 0;
  const float* values = nullptr;       // Dense rows, packed; or those of the sparse entries.
  const int32_t* ids = nullptr;        // One for each row, or for each sparse entry.
  const int32_t* rowStarts = nullptr;  // Sparse rows only.
  int64_t entries = 0;                 // Sparse rows only.
  const SequenceOffsets* sequences = nullptr;  // Null at the level of rows.

  ConstMatrix matrix() const { return {values, rows, type.width}; }

  CsrView sparse() const {
    if (type.kind == Kind::kId) return {.rows = rows, .entries = rows, .columns = ids};
    return {
        .rows = rows, .entries = entries, .starts = rowStarts, .columns = ids, .values = values};
  }
};

/// Waits for the device, and copies the tensor from it.
Column toHost(Device& device, const Tensor& tensor);

/// Lets kernels read a column.
class DeviceColumn {
 public:
  explicit DeviceColumn(Device& device) : values_(device), ids_(device), rowStarts_(device) {}

  /// Valid until the next call, or until the column changes.
  Tensor show(const Column& column);

 private:
  DeviceArray<float> values_;
  DeviceArray<int32_t> ids_;
  DeviceArray<int32_t> rowStarts_;
};

}  // namespace paddle
