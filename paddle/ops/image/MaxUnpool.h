#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/ImageShapes.h"

namespace paddle {

/// Max unpooling, as in SegNet (Badrinarayanan et al., 2017): puts each pixel of x at its index in
/// an image of `pixels` zeros. `indices` are the `maxPoolIndices` of a pooling with that shape, and
/// must be below `pixels`. Of two pixels with the same index the later one wins. Takes and returns
/// NCHW.
Value maxUnpool(Value x, Value indices, const PoolingShape& shape, int64_t pixels);

}  // namespace paddle
