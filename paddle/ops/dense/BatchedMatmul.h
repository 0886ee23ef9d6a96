#pragma once

#include "paddle/graph/Graph.h"

// Products of a row of one value with the same row of another. A block is a run of columns.

namespace paddle {

/// Block k is a[k] · b.
Value outerProduct(Value a, Value b);

/// Column k is Σ vector ∘ block k.
Value batchedMatVec(Value vector, Value blocks);

/// Σ weights[k] · block k
Value batchedVecMat(Value weights, Value blocks);

/// Column i is Σ taps[j] · x[i + j − the middle tap's j], where x wraps around.
Value circularConvolution(Value x, Value taps);

}  // namespace paddle
