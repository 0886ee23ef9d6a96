#include "paddle/tensor/Tensor.h"

namespace paddle {

Column toHost(Device& device, const Tensor& tensor) {
  Column column{.type = tensor.type};
  if (tensor.sequences) column.sequences = *tensor.sequences;
  if (tensor.type.isDense()) {
    column.values = toHost(device, tensor.values, tensor.matrix().size());
    return column;
  }
  const CsrView sparse = tensor.sparse();
  column.ids = toHost(device, sparse.columns, sparse.entries);
  if (sparse.values) column.values = toHost(device, sparse.values, sparse.entries);
  if (sparse.starts) column.rowStarts = toHost(device, sparse.starts, sparse.rows + 1);
  return column;
}

Tensor DeviceColumn::show(const Column& column) {
  const Type& type = column.type;
  return {.type = type,
          .rows = column.rows(),
          .values = column.values.empty() ? nullptr : values_.mirror(column.values),
          .ids = ids_.mirror(column.ids),
          .rowStarts = type.isSparse() ? rowStarts_.mirror(column.rowStarts) : nullptr,
          .entries = std::ssize(column.ids),
          .sequences = type.level == Level::kRow ? nullptr : &column.sequences};
}

}  // namespace paddle
