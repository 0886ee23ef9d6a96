#pragma once

#include "paddle/graph/Graph.h"

// Ops that cost what the entries of a sparse value cost, whatever its width. `perEntry` is a single
// column with a row for each entry of `pattern`, whose own values do not count.

namespace paddle {

/// Each entry of x as a sparse row of its own. With `onesOnly`, its value is 1.
Value entriesAsRows(Value x, bool onesOnly = false);

/// Per entry: that element of x · weightᵀ, where x may be sparse. Only the named rows of the weight
/// get a gradient.
Value sampledMatmul(Value x, Value weight, Value pattern);

/// Per entry: the softmax over the entries of its row. It has no gradient.
Value sparseSoftmax(Value perEntry, Value pattern);

/// Per row of the pattern: the sum over its entries.
Value sparseRowSum(Value perEntry, Value pattern);

/// Each row's entries side by side. All rows of a batch must have as many, which is the width.
Value entriesAsDense(Value perEntry, Value pattern);

/// The pattern with these values. It has no gradient.
Value toSparse(Value perEntry, Value pattern);

/// Sparse rows or ids, written out in full. With `onesOnly`, each column that has an entry gets
/// a 1.
Value toDense(Value x, int64_t width, bool onesOnly = false);

}  // namespace paddle
