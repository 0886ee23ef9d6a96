#pragma once

#include "paddle/tensor/Batch.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// A view of a value in one step: its rows on the device, and their sequence offsets on the host.
struct Tensor {
  TensorType type;
  int64_t rows = 0;
  const float* values = nullptr;               // Contiguous rows, or the sparse entries' values.
  const int32_t* ids = nullptr;                // One for each row, or for each sparse entry.
  const int32_t* rowOffsets = nullptr;         // Sparse rows only.
  int64_t nnz = 0;                             // Sparse rows only.
  const SequenceOffsets* sequences = nullptr;  // Null if it is no sequence.
  const int32_t* idsOnHost = nullptr;          // For a slot: the same as `ids`.

  ConstMatrix matrix() const { return {values, rows, type.width}; }

  CsrView sparse() const {
    if (type.kind == TensorKind::kId) return {.rows = rows, .nnz = rows, .columnIndices = ids};
    return {
        .rows = rows, .nnz = nnz, .rowOffsets = rowOffsets, .columnIndices = ids, .values = values};
  }
};

/// Waits for the device, and copies the tensor from it.
HostTensor toHost(Device& device, const Tensor& tensor);

/// The ids of a tensor. Those of a slot need no wait for the device.
std::vector<int32_t> idsOnHost(Device& device, const Tensor& tensor);

/// Device memory for a HostTensor. On the CPU nothing is copied.
class DeviceTensor {
 public:
  explicit DeviceTensor(Device& device) : values_(device), ids_(device), rowOffsets_(device) {}

  /// The result is valid until the next call, or until `tensor` changes.
  Tensor upload(const HostTensor& tensor);

 private:
  DeviceArray<float> values_;
  DeviceArray<int32_t> ids_;
  DeviceArray<int32_t> rowOffsets_;
};

}  // namespace paddle
