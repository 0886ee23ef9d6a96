#pragma once

#include <variant>

#include "paddle/math/kernels/AcrossChannels.h"
#include "paddle/math/kernels/BatchNorm.h"
#include "paddle/math/kernels/Cells.h"
#include "paddle/math/kernels/Classification.h"
#include "paddle/math/kernels/Convolution.h"
#include "paddle/math/kernels/Elementwise.h"
#include "paddle/math/kernels/Panels.h"
#include "paddle/math/kernels/Pooling.h"
#include "paddle/math/kernels/Products.h"
#include "paddle/math/kernels/Reductions.h"
#include "paddle/math/kernels/Regions.h"
#include "paddle/math/kernels/Resampling.h"
#include "paddle/math/kernels/Spans.h"
#include "paddle/math/kernels/Tables.h"
#include "paddle/math/kernels/Update.h"

namespace paddle {
namespace kernel {

template <class... A, class... B>
List<A..., B...> operator+(List<A...>, List<B...>);
template <class... Kernels>
std::variant<Kernels...> anyOf(List<Kernels...>);

using Any = decltype(anyOf(AcrossChannelsKernels() + BatchNormKernels() + CellsKernels() +
                           ClassificationKernels() + ConvolutionKernels() + ElementwiseKernels() +
                           PanelsKernels() + PoolingKernels() + ProductsKernels() +
                           ReductionsKernels() + RegionsKernels() + ResamplingKernels() +
                           SpansKernels() + TablesKernels() + UpdateKernels()));

}  // namespace kernel

/// Anything that a device can compute. A kernel is a plain description of the work, and each back
/// end has a `run` for it, unless it is Portable. Kernels check nothing: that is done when layers
/// are lowered.
struct Kernel {
  kernel::Any work;
};

}  // namespace paddle
