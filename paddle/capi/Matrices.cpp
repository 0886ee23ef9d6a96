#include <algorithm>
#include <limits>

#include "paddle/capi/Handles.h"

using namespace paddle;
using namespace paddle::capi;

namespace {

MatrixHandle newMatrix(TensorKind kind, uint64_t height, uint64_t width) {
  constexpr uint64_t kLongestSide = std::numeric_limits<int32_t>::max();
  if (width == 0 || width > kLongestSide || height > kLongestSide)
    fail("a matrix cannot be {} x {}; its width must be 1 or more, and both below 2^31", height,
         width);
  auto matrix =
      std::make_shared<HostTensor>(HostTensor{.type = {kind, static_cast<int64_t>(width)}});
  kind == TensorKind::kDense ? matrix->values.resize(height * width)
                             : matrix->rowOffsets.resize(height + 1);
  return matrix;
}

HostTensor& denseMatrix(paddle_matrix handle) {
  HostTensor& matrix = *derefNonEmpty<MatrixHandle>(handle, "matrix");
  if (!matrix.type.isDense()) throw CodedError(kPD_NOT_SUPPORTED, "the matrix is sparse");
  return matrix;
}

std::span<float> denseRow(paddle_matrix handle, uint64_t row) {
  HostTensor& matrix = denseMatrix(handle);
  requireBelow(row, matrix.rows(), "row");
  return std::span(matrix.values).subspan(row * matrix.type.width, matrix.type.width);
}

}  // namespace

paddle_matrix paddle_matrix_create(uint64_t height, uint64_t width, bool /*gpu*/) {
  return newHandle([&] { return newMatrix(TensorKind::kDense, height, width); });
}

paddle_matrix paddle_matrix_create_sparse(uint64_t height, uint64_t width, uint64_t /*nnz*/,
                                          bool binary, bool /*gpu*/) {
  const TensorKind kind = binary ? TensorKind::kSparseBinary : TensorKind::kSparseFloat;
  return newHandle([&] { return newMatrix(kind, height, width); });
}

paddle_matrix paddle_matrix_create_none() {
  return newHandle([] { return MatrixHandle(); });
}

paddle_error paddle_matrix_destroy(paddle_matrix matrix) {
  return destroy<MatrixHandle>(matrix, "matrix");
}

paddle_error paddle_matrix_set_row(paddle_matrix matrix, uint64_t row, const paddle_real* values) {
  return guarded([&] {
    const std::span<float> own = denseRow(matrix, row);
    std::copy_n(notNull(values, "values"), own.size(), own.begin());
  });
}

paddle_error paddle_matrix_get_row(paddle_matrix matrix, uint64_t row, paddle_real** values) {
  return guarded([&] { *notNull(values, "values") = denseRow(matrix, row).data(); });
}

paddle_error paddle_matrix_set_value(paddle_matrix matrix, const paddle_real* values) {
  return guarded([&] {
    std::vector<float>& own = denseMatrix(matrix).values;
    std::copy_n(notNull(values, "values"), own.size(), own.begin());
  });
}

paddle_error paddle_matrix_get_value(paddle_matrix matrix, paddle_real* values) {
  return guarded([&] { std::ranges::copy(denseMatrix(matrix).values, notNull(values, "values")); });
}

paddle_error paddle_matrix_get_shape(paddle_matrix matrix, uint64_t* height, uint64_t* width) {
  return guarded([&] {
    const HostTensor& own = *derefNonEmpty<MatrixHandle>(matrix, "matrix");
    if (height) *height = own.rows();
    if (width) *width = own.type.width;
  });
}

paddle_error paddle_matrix_sparse_copy_from(paddle_matrix matrix, const int* offsets,
                                            uint64_t offset_count, const int* columns,
                                            uint64_t column_count, const float* values,
                                            uint64_t value_count) {
  return guarded([&] {
    HostTensor& own = *derefNonEmpty<MatrixHandle>(matrix, "matrix");
    if (!own.type.isSparse()) throw CodedError(kPD_NOT_SUPPORTED, "the matrix is dense");
    const bool hasValues = own.type.kind == TensorKind::kSparseFloat;
    notNull(offsets, "offsets");
    if (column_count > 0) notNull(columns, "columns");
    if (column_count > 0 && hasValues) notNull(values, "values");
    if (offset_count != own.rowOffsets.size() || (hasValues && value_count != column_count)) {
      throw CodedError(
          kPD_OUT_OF_RANGE,
          fmt::format("{} offsets, {} columns and {} values do not make {} sparse rows",
                      offset_count, column_count, value_count, own.rows()));
    }
    own.rowOffsets.assign(offsets, offsets + offset_count);
    own.ids.assign(columns, columns + column_count);
    if (hasValues) own.values.assign(values, values + value_count);
  });
}
