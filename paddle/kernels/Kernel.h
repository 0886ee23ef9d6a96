#pragma once

#include <variant>

#include "paddle/kernels/Attention.h"
#include "paddle/kernels/BatchNorm.h"
#include "paddle/kernels/BatchedMatmul.h"
#include "paddle/kernels/Convolution.h"
#include "paddle/kernels/Crf.h"
#include "paddle/kernels/Ctc.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/FusedUpdate.h"
#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/GradientNorm.h"
#include "paddle/kernels/Lrn.h"
#include "paddle/kernels/Maxout.h"
#include "paddle/kernels/Nhwc.h"
#include "paddle/kernels/Pooling.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/kernels/Resampling.h"
#include "paddle/kernels/RnnCells.h"
#include "paddle/kernels/RoiPool.h"
#include "paddle/kernels/Rotary.h"
#include "paddle/kernels/RowNorms.h"
#include "paddle/kernels/SegmentReduce.h"
#include "paddle/kernels/SequenceConvolution.h"
#include "paddle/kernels/Softmax.h"
#include "paddle/kernels/SparseOps.h"
#include "paddle/kernels/SparseRowGrad.h"
#include "paddle/kernels/TopK.h"

namespace paddle {
namespace kernel {

template <class... A, class... B>
List<A..., B...> operator+(List<A...>, List<B...>);
template <class... Kernels>
std::variant<Kernels...> anyOf(List<Kernels...>);

using Any = decltype(anyOf(
    AttentionKernels() + BatchNormKernels() + BatchedMatmulKernels() + ConvolutionKernels() +
    CrfKernels() + CtcKernels() + ElementwiseKernels() + FusedUpdateKernels() + GemmKernels() +
    GradientNormKernels() + LrnKernels() + MaxoutKernels() + NhwcKernels() + PoolingKernels() +
    ReductionsKernels() + ResamplingKernels() + RnnCellsKernels() + RoiPoolKernels() +
    RotaryKernels() + RowNormsKernels() + SegmentReduceKernels() + SequenceConvolutionKernels() +
    SoftmaxKernels() + SparseOpsKernels() + SparseRowGradKernels() + TopKKernels()));

}  // namespace kernel

/// Anything that a device can compute. A kernel is a plain struct of operands, and each back end
/// has a `run` for it, unless it is Portable. Kernels do not check their operands: that is done
/// when layers are lowered.
struct Kernel {
  kernel::Any work;
};

}  // namespace paddle
