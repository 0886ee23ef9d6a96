#pragma once

#include <deque>

#include "paddle/graph/Executor.h"

namespace paddle {

/// The rows of a tensor in the order in which a loop wants them. They come in pieces, each of which
/// is what one sample is in one step: a row, or a sequence.
class PackedTensor {
 public:
  explicit PackedTensor(Device& device)
      : device_(device),
        values_(device),
        ids_(device),
        gradient_(device),
        sparseOnDevice_(device) {}

  void clear();
  /// Appends a piece, by the rows that it has in the original.
  void add(Range original);

  /// Copies the pieces from the original.
  void gather(const Tensor& original);
  /// Gives a run of pieces to a step, as the samples of one of its inputs.
  void feed(Range items, Executor& step, ValueId input);

  // The rest is only for pieces that cover each row of the original once.

  /// Makes room for pieces that steps have computed.
  void reserve(const Type& type);
  void store(Range items, const Tensor& computed);
  /// Copies the pieces to their places in the original.
  void scatter(const Matrix& original);
  void scatter(int32_t* original);

  void zeroGradient();
  void gatherGradient(const ConstMatrix& original);
  Matrix gradient(Range items) const { return matrixIn(gradient_).rowRange(rowsOf(items)); }
  void scatterGradient(const OutputView& original);

 private:
  int64_t rows() const { return std::ssize(sources_); }
  Range rowsOf(Range items) const { return {starts_[items.begin], starts_[items.end]}; }
  Matrix matrixIn(const DeviceArray<float>& array) const {
    return {array.data(), rows(), type_.width};
  }
  const std::vector<int32_t>& inverseRows();
  void gatherDense(const std::vector<int32_t>& rows, const ConstMatrix& from, const OutputView& to);
  void gatherSparse(const Tensor& original);
  Tensor sparseRows(Range rows);

  Device& device_;
  Type type_;
  std::vector<int32_t> starts_{0};    // The first row of each piece.
  std::vector<int32_t> sources_;      // For each row here, its row in the original,
  std::vector<int32_t> inverseRows_;  // and the other way round.
  DeviceArray<float> values_;
  DeviceArray<int32_t> ids_;
  DeviceArray<float> gradient_;

  // Sparse rows are put in order on the host.
  Column sparse_;
  DeviceColumn sparseOnDevice_;
  Tensor allSparseRows_;
  std::deque<std::vector<int32_t>> fedRowStarts_;
};

}  // namespace paddle
