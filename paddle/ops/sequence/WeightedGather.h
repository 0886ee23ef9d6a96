#pragma once

#include <array>
#include <optional>

#include "paddle/graph/OpContext.h"
#include "paddle/ops/dense/HostCsr.h"

namespace paddle {

/// A gather in which each output row is a weighted sum of rows of one or two sources. An op builds
/// it on the host, row by row, along with the output's sequence offsets. It then runs as a CSR
/// matmul, and its gradient as the transposed one.
class WeightedGather {
 public:
  static constexpr int kMaxSources = 2;
  /// The memory for a row with one entry, including the transpose.
  static constexpr double kBytesPerRow = 24;

  /// Clears an instance that the thread reuses, to save allocations. Valid until the next call.
  static WeightedGather& threadLocal();

  /// Adds a weighted row of a source to the current output row.
  void add(int64_t row, float weight = 1, int source = 0);
  void endRow();
  /// Appends an output row for each of these source rows.
  void copy(Range rows, int source = 0);
  void endSubSequence();
  void endSequence();

  int64_t rows() const { return sources_[0].rows(); }
  SequenceOffsets& sequences() { return sequences_; }

  void apply(OpContext& context, int source, const ConstMatrix& x, const OutputView& y) const;
  void applyTransposed(OpContext& context, int source, const ConstMatrix& dy, const OutputView& dx);

 private:
  std::array<HostCsr, kMaxSources> sources_;
  std::array<HostCsr, kMaxSources> transposed_;
  SequenceOffsets sequences_;
};

/// An op that is a WeightedGather of its first `sourceCount` inputs. The others get no gradient.
struct WeightedGatherOp : Op {
  virtual void build(OpContext& context, WeightedGather& gather) const = 0;
  virtual int sourceCount() const { return 1; }
  /// The number of consecutive gathered rows that are concatenated into one output row.
  virtual int64_t rowsPerOutputRow() const { return 1; }
  /// The input whose sequence offsets the output takes. By default it takes those of the gather.
  virtual std::optional<int> offsetsFromInput() const { return std::nullopt; }

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool isDifferentiable(int input) const override { return input < sourceCount(); }
};

/// Copies `sequences` to the output, and returns the copy. Null if the output is not a sequence.
const SequenceOffsets* setOutputOffsets(const SequenceOffsets& sequences, OpContext& context);

}  // namespace paddle
