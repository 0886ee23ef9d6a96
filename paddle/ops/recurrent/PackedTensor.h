#pragma once

#include <deque>

#include "paddle/graph/Executor.h"

namespace paddle {

/// A copy of a tensor with its rows in the order in which a loop reads or writes them, like the
/// data of PyTorch's PackedSequence. It is a list of items. An item is what one sample has in one
/// step: a row, or a sequence.
class PackedTensor {
 public:
  explicit PackedTensor(Device& device)
      : device_(device),
        values_(device),
        ids_(device),
        gradient_(device),
        sparseOnDevice_(device) {}

  void clear();
  /// Appends an item, given by its rows in the original tensor.
  void add(Range original);

  /// Copies the items from the original tensor.
  void gather(const Tensor& original);
  /// Feeds a range of items to a step, as the samples of one of its inputs.
  void feed(Range items, Executor& step, ValueId input);

  // The methods below require that the items cover each row of the original exactly once.

  /// Allocates the items, for `store` to fill with the outputs of steps.
  void reserve(const TensorType& type);
  void store(Range items, const Tensor& computed);
  /// Copies the items back to their rows in the original tensor.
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
  TensorType type_;
  std::vector<int32_t> starts_{0};    // The first row of each item.
  std::vector<int32_t> sources_;      // For each packed row, its row in the original.
  std::vector<int32_t> inverseRows_;  // The inverse, computed at its first use.
  DeviceArray<float> values_;
  DeviceArray<int32_t> ids_;
  DeviceArray<float> gradient_;

  // Sparse rows are gathered on the host.
  HostTensor sparse_;
  DeviceTensor sparseOnDevice_;
  Tensor allSparseRows_;
  std::deque<std::vector<int32_t>> fedRowStarts_;
};

}  // namespace paddle
