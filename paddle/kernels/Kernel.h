#pragma once

#include <variant>

#include "paddle/kernels/AcrossChannels.h"
#include "paddle/kernels/BatchNorm.h"
#include "paddle/kernels/Cells.h"
#include "paddle/kernels/Classification.h"
#include "paddle/kernels/Convolution.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/FusedUpdate.h"
#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Pooling.h"
#include "paddle/kernels/Products.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/kernels/Resampling.h"
#include "paddle/kernels/RoiPool.h"
#include "paddle/kernels/SegmentReduce.h"
#include "paddle/kernels/SparseRowGrad.h"

namespace paddle {
namespace kernel {

template <class... A, class... B>
List<A..., B...> operator+(List<A...>, List<B...>);
template <class... Kernels>
std::variant<Kernels...> anyOf(List<Kernels...>);

using Any = decltype(anyOf(AcrossChannelsKernels() + BatchNormKernels() + CellsKernels() +
                           ClassificationKernels() + ConvolutionKernels() + ElementwiseKernels() +
                           GemmKernels() + PoolingKernels() + ProductsKernels() +
                           ReductionsKernels() + RoiPoolKernels() + ResamplingKernels() +
                           SegmentReduceKernels() + SparseRowGradKernels() + FusedUpdateKernels()));

}  // namespace kernel

/// Anything that a device can compute. A kernel is a plain description of the work, and each back
/// end has a `run` for it, unless it is Portable. Kernels check nothing: that is done when layers
/// are lowered.
struct Kernel {
  kernel::Any work;
};

}  // namespace paddle
