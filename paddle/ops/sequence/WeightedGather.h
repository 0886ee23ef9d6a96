#pragma once

#include <array>
#include <optional>

#include "paddle/graph/OpContext.h"
#include "paddle/ops/dense/HostCsr.h"

namespace paddle {

/// Each row of a result as a weighted sum of rows of one or two sources, and how those rows group
/// into sequences. It is written on the host, row by row, and then runs as a sparse product.
class WeightedGather {
 public:
  static constexpr int kMaxSources = 2;
  /// What a row with one term takes, with its transpose.
  static constexpr double kBytesPerRow = 24;

  /// An empty one. Each thread has one, which keeps its memory, so it lasts until the op returns.
  static WeightedGather& threadLocal();

  /// Adds a row of a source to the row that is being written.
  void add(int64_t row, float weight = 1, int source = 0);
  void endRow();
  /// Appends each of those rows as it is.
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

/// An op whose output follows a recipe over its first inputs. The others get no gradient.
struct WeightedGatherOp : Op {
  virtual void build(OpContext& context, WeightedGather& gather) const = 0;
  virtual int sourceCount() const { return 1; }
  /// So many of the recipe's rows lie side by side in one row of the output.
  virtual int64_t rowsPerOutputRow() const { return 1; }
  /// The input whose sequences the output has, if not those of the recipe.
  virtual std::optional<int> offsetsFromInput() const { return std::nullopt; }

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool passesGradientTo(int input) const override { return input < sourceCount(); }
};

/// The output's own copy of `sequences`, or null if it is at the level of rows.
const SequenceOffsets* setOutputOffsets(const SequenceOffsets& sequences, OpContext& context);

}  // namespace paddle
