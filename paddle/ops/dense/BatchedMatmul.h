#pragma once

#include "paddle/graph/Graph.h"

// Batched matmuls (PyTorch's bmm): each row of one operand is multiplied with the same row of the
// other. A row of `blocks` is a row-major matrix, and block k is row k of that matrix.

namespace paddle {

/// For each row, a bᵀ in row-major order: block k is a[k] · b.
Value outerProduct(Value a, Value b);

/// For each row, matrix · vector: element k is the dot product of `vector` and block k.
Value batchedMatVec(Value vector, Value blocks);

/// For each row, vector · matrix: Σ weights[k] · block k.
Value batchedVecMat(Value weights, Value blocks);

/// For each row, y[i] = Σ taps[j] · x[i + j − c], where c is the middle tap and the index wraps
/// around.
Value circularConvolution(Value x, Value taps);

}  // namespace paddle
