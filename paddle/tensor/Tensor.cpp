#include "paddle/tensor/Tensor.h"

namespace paddle {

HostTensor toHost(Device& device, const Tensor& tensor) {
  HostTensor copy{.type = tensor.type};
  if (tensor.sequences) copy.sequences = *tensor.sequences;
  if (tensor.type.isDense()) {
    copy.values = toHost(device, tensor.values, tensor.matrix().size());
    return copy;
  }
  const CsrView csr = tensor.sparse();
  copy.ids = toHost(device, csr.columnIndices, csr.nnz);
  if (csr.values) copy.values = toHost(device, csr.values, csr.nnz);
  if (csr.rowOffsets) copy.rowOffsets = toHost(device, csr.rowOffsets, csr.rows + 1);
  return copy;
}

std::vector<int32_t> idsOnHost(Device& device, const Tensor& tensor) {
  if (tensor.idsOnHost) return {tensor.idsOnHost, tensor.idsOnHost + tensor.rows};
  return toHost(device, tensor.ids, tensor.rows);
}

Tensor DeviceTensor::upload(const HostTensor& tensor) {
  const TensorType& type = tensor.type;
  return {.type = type,
          .rows = tensor.rows(),
          .values = tensor.values.empty() ? nullptr : values_.mirror(tensor.values),
          .ids = ids_.mirror(tensor.ids),
          .rowOffsets = type.isSparse() ? rowOffsets_.mirror(tensor.rowOffsets) : nullptr,
          .nnz = std::ssize(tensor.ids),
          .sequences = type.level == SequenceLevel::kRow ? nullptr : &tensor.sequences,
          .idsOnHost = tensor.ids.data()};
}

}  // namespace paddle
