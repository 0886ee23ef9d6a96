#pragma once

#include "paddle/graph/Graph.h"

// Ops that give one row for each span of rows, and their reverse. An empty span gives zeros.

namespace paddle {

/// How a batch is cut into spans. By default each sequence is one, and the result has no sequences.
struct SegmentSpec {
  bool areSubSequences = false;
  int64_t window = 0;       // If above 0, each sequence is cut into spans of so many rows,
  bool alignToEnd = false;  // and then the first may be short, instead of the last.
};

enum class Reduction { kSum, kMean, kSumOverSqrt, kFirst, kLast };

Value segmentReduce(Value x, SegmentSpec segments, Reduction reduction);

/// On a tie the earliest row takes the gradient.
Value segmentMax(Value x, SegmentSpec segments);

/// The number of that row within the batch. A backward pass through it is an error.
Value segmentArgmax(Value x, SegmentSpec segments);

/// Row i of x for each row of the i-th sequence of `like`, or of its i-th sub-sequence.
Value expandRows(Value x, Value like, bool overSubSequences);

}  // namespace paddle
