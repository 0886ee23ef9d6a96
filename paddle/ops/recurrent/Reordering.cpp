#include "paddle/ops/recurrent/Reordering.h"

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Products.h"
#include "paddle/ops/recurrent/PackedSequenceOrder.h"

namespace paddle {

void Reordering::clear() {
  starts_.resize(1);
  sources_.clear();
  places_.clear();
}

void Reordering::add(Range original) {
  for (int64_t row = original.begin; row < original.end; ++row)
    sources_.push_back(static_cast<int32_t>(row));
  starts_.push_back(static_cast<int32_t>(rows()));
}

void Reordering::reserve(const Type& type) {
  type_ = type;
  if (type.isDense()) values_.reserve(rows() * type.width);
  if (type.kind == Kind::kId) ids_.reserve(rows());
}

void Reordering::gather(const Tensor& original) {
  reserve(original.type);
  if (type_.isDense()) return pickRows(sources_, original.matrix(), storeIn(matrixIn(values_)));
  if (type_.isSparse()) return gatherSparse(original);
  device_.run(kernel::PickIds{original.ids, staged(device_, sources_), rows(), ids_.data()});
}

void Reordering::gatherSparse(const Tensor& original) {
  Column column = toHost(device_, original);
  column.type.level = Level::kRow;
  sparse_.type = column.type;
  sparse_.clear();
  for (const int32_t row : sources_) sparse_.append(column, row);
  allSparseRows_ = sparseOnDevice_.show(sparse_);
  fedRowStarts_.clear();
}

Tensor Reordering::sparseRows(Range rows) {
  const int32_t first = sparse_.rowStarts[rows.begin];
  std::vector<int32_t>& starts = fedRowStarts_.emplace_back();
  for (int64_t row = rows.begin; row <= rows.end; ++row)
    starts.push_back(sparse_.rowStarts[row] - first);
  return {.rows = rows.size(),
          .values = allSparseRows_.values ? allSparseRows_.values + first : nullptr,
          .ids = allSparseRows_.ids + first,
          .rowStarts = staged(device_, starts),
          .entries = starts.back()};
}

void Reordering::feed(Range pieces, Executor& step, ValueId input) {
  const Range own = rowsOf(pieces);
  Tensor tensor{.rows = own.size()};
  if (type_.isSparse()) tensor = sparseRows(own);
  if (type_.isDense()) tensor.values = matrixIn(values_).row(own.begin);
  if (type_.kind == Kind::kId) tensor.ids = ids_.data() + own.begin;
  if (step.value(input).type.level != Level::kRow) {
    SequenceOffsets& sequences = step.newSequences(input);
    for (int64_t piece = pieces.begin; piece < pieces.end; ++piece)
      sequences.starts.push_back(starts_[piece + 1] - starts_[pieces.begin]);
    tensor.sequences = &sequences;
  }
  step.feed(input, tensor);
}

void Reordering::store(Range pieces, const Tensor& computed) {
  const Range own = rowsOf(pieces);
  if (type_.isDense()) {
    device_.run(kernel::Map{.x = computed.matrix(), .y = storeIn(matrixIn(values_).rowRange(own))});
  } else {
    device_.run(kernel::PickIds{computed.ids, nullptr, own.size(), ids_.data() + own.begin});
  }
}

void Reordering::scatter(const Matrix& original) {
  pickRows(places(), matrixIn(values_), storeIn(original));
}

void Reordering::scatter(int32_t* original) {
  device_.run(kernel::PickIds{ids_.data(), staged(device_, places()), rows(), original});
}

void Reordering::zeroGradient() {
  gradient_.reserve(rows() * type_.width);
  device_.run(kernel::Fill{0, storeIn(matrixIn(gradient_))});
}

void Reordering::gatherGradient(const ConstMatrix& original) {
  gradient_.reserve(rows() * type_.width);
  pickRows(sources_, original, storeIn(matrixIn(gradient_)));
}

void Reordering::scatterGradient(const OutputView& original) {
  pickRows(places(), matrixIn(gradient_), original);
}

const std::vector<int32_t>& Reordering::places() { return cachedInverse(sources_, places_); }

void Reordering::pickRows(const std::vector<int32_t>& rows, const ConstMatrix& from,
                          const OutputView& to) {
  const CsrView ids{.rows = to.rows, .entries = to.rows, .columns = staged(device_, rows)};
  device_.run(kernel::SparseMatMul{ids, from, to});
}

}  // namespace paddle
