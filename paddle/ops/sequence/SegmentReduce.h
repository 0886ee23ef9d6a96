#pragma once

#include "paddle/graph/Graph.h"

// Segment reductions (sequence pooling), which give one row for each segment of consecutive rows,
// and the broadcast that reverses them. An empty segment gives zeros.

namespace paddle {

/// How a batch is cut into segments. By default each sequence is one segment, and the result is not
/// a sequence.
struct SegmentSpec {
  bool areSubSequences = false;
  int64_t window = 0;       // If positive, each sequence is cut into segments of this many rows.
  bool alignToEnd = false;  // Whether the short segment comes first instead of last.
};

enum class Reduction { kSum, kMean, kSumOverSqrt, kFirst, kLast };

Value segmentReduce(Value x, SegmentSpec segments, Reduction reduction);

/// Whether the node is a `segmentReduce` that takes the first row of each whole sequence.
bool takesFirstSteps(const Node& node);

/// The maximum of each column. On a tie the earliest row gets the gradient.
Value segmentMax(Value x, SegmentSpec segments);

/// The index of that row within the batch, as a float. A backward pass through it is an error.
Value segmentArgmax(Value x, SegmentSpec segments);

/// Broadcasts row i of x to all rows of sequence i of `like`, or of its sub-sequence i.
Value expandRows(Value x, Value like, bool overSubSequences);

}  // namespace paddle
