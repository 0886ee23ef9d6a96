#include "paddle/ops/recurrent/PackedTensor.h"

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/SparseOps.h"
#include "paddle/ops/recurrent/PackedSequenceOrder.h"

namespace paddle {

void PackedTensor::clear() {
  starts_.resize(1);
  sources_.clear();
  inverseRows_.clear();
}

void PackedTensor::add(Range original) {
  for (int64_t row = original.begin; row < original.end; ++row)
    sources_.push_back(static_cast<int32_t>(row));
  starts_.push_back(static_cast<int32_t>(rows()));
}

void PackedTensor::reserve(const TensorType& type) {
  type_ = type;
  if (type.isDense()) values_.reserve(rows() * type.width);
  if (type.kind == TensorKind::kId) ids_.reserve(rows());
}

void PackedTensor::gather(const Tensor& original) {
  reserve(original.type);
  if (type_.isDense()) return gatherDense(sources_, original.matrix(), storeIn(matrixIn(values_)));
  if (type_.isSparse()) return gatherSparse(original);
  device_.run(kernel::GatherIds{original.ids, staged(device_, sources_), rows(), ids_.data()});
}

void PackedTensor::gatherSparse(const Tensor& original) {
  HostTensor column = toHost(device_, original);
  column.type.level = SequenceLevel::kRow;
  sparse_.type = column.type;
  sparse_.clear();
  for (const int32_t row : sources_) sparse_.append(column, row);
  allSparseRows_ = sparseOnDevice_.upload(sparse_);
  fedRowStarts_.clear();
}

Tensor PackedTensor::sparseRows(Range rows) {
  const int32_t first = sparse_.rowOffsets[rows.begin];
  std::vector<int32_t>& starts = fedRowStarts_.emplace_back();
  for (int64_t row = rows.begin; row <= rows.end; ++row)
    starts.push_back(sparse_.rowOffsets[row] - first);
  return {.rows = rows.size(),
          .values = allSparseRows_.values ? allSparseRows_.values + first : nullptr,
          .ids = allSparseRows_.ids + first,
          .rowOffsets = staged(device_, starts),
          .nnz = starts.back()};
}

void PackedTensor::feed(Range items, Executor& step, ValueId input) {
  const Range own = rowsOf(items);
  Tensor tensor{.rows = own.size()};
  if (type_.isSparse()) tensor = sparseRows(own);
  if (type_.isDense()) tensor.values = matrixIn(values_).row(own.begin);
  if (type_.kind == TensorKind::kId) tensor.ids = ids_.data() + own.begin;
  if (step.value(input).type.level != SequenceLevel::kRow) {
    SequenceOffsets& sequences = step.newSequences(input);
    for (int64_t item = items.begin; item < items.end; ++item)
      sequences.starts.push_back(starts_[item + 1] - starts_[items.begin]);
    tensor.sequences = &sequences;
  }
  step.feed(input, tensor);
}

void PackedTensor::store(Range items, const Tensor& computed) {
  const Range own = rowsOf(items);
  if (type_.isDense()) {
    device_.run(
        kernel::Unary{.x = computed.matrix(), .y = storeIn(matrixIn(values_).rowRange(own))});
  } else {
    device_.run(kernel::GatherIds{computed.ids, nullptr, own.size(), ids_.data() + own.begin});
  }
}

void PackedTensor::scatter(const Matrix& original) {
  gatherDense(inverseRows(), matrixIn(values_), storeIn(original));
}

void PackedTensor::scatter(int32_t* original) {
  device_.run(kernel::GatherIds{ids_.data(), staged(device_, inverseRows()), rows(), original});
}

void PackedTensor::zeroGradient() {
  gradient_.reserve(rows() * type_.width);
  device_.run(kernel::Fill{0, storeIn(matrixIn(gradient_))});
}

void PackedTensor::gatherGradient(const ConstMatrix& original) {
  gradient_.reserve(rows() * type_.width);
  gatherDense(sources_, original, storeIn(matrixIn(gradient_)));
}

void PackedTensor::scatterGradient(const OutputView& original) {
  gatherDense(inverseRows(), matrixIn(gradient_), original);
}

const std::vector<int32_t>& PackedTensor::inverseRows() {
  return cachedInverse(sources_, inverseRows_);
}

void PackedTensor::gatherDense(const std::vector<int32_t>& rows, const ConstMatrix& from,
                               const OutputView& to) {
  const CsrView ids{.rows = to.rows, .nnz = to.rows, .columnIndices = staged(device_, rows)};
  device_.run(kernel::CsrMatmul{ids, from, to});
}

}  // namespace paddle
