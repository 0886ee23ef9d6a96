#pragma once

#include "paddle/graph/Graph.h"

// Ops on sparse (CSR) values. Except for `toDense`, their cost depends on the number of stored
// entries and not on the width.
//
// `pattern` gives a sparsity pattern, and its own values are ignored. `perEntry` is dense, with
// width 1 and a row for each entry of the pattern.

namespace paddle {

/// Each entry of x as a sparse row of its own. With `onesOnly`, its value is 1.
Value entriesAsRows(Value x, bool onesOnly = false);

/// SDDMM: x · weightᵀ, computed only at the entries of `pattern`. x may be sparse. Only the rows of
/// the weight that the pattern selects get a gradient.
Value sampledMatmul(Value x, Value weight, Value pattern);

/// The softmax over the entries of each row, with one result for each entry. It has no gradient.
Value sparseSoftmax(Value perEntry, Value pattern);

/// The sum over the entries of each row.
Value sparseRowSum(Value perEntry, Value pattern);

/// A dense value whose row i holds the entries of row i, without the gaps between them. All rows of
/// a batch must have the same number of entries, which becomes the width.
Value entriesAsDense(Value perEntry, Value pattern);

/// A sparse value with this pattern and these values. It has no gradient.
Value toSparse(Value perEntry, Value pattern);

/// Converts sparse rows to dense ones, and ids to one-hot rows. With `onesOnly`, every stored entry
/// becomes 1.
Value toDense(Value x, int64_t width, bool onesOnly = false);

}  // namespace paddle
