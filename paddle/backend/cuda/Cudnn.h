#pragma once

#include "paddle/backend/cuda/ConvolutionWorkspace.h"
#include "paddle/kernels/Convolution.h"

namespace paddle::cuda {

/// Convolutions of at least one image by cuDNN. Each call returns false, having written nothing, if
/// cuDNN has no deterministic algorithm for it that fits the workspace.
class Cudnn {
 public:
  virtual ~Cudnn() = default;

  virtual bool tryWithEpilogue(const kernel::Convolve& kernel) = 0;
  /// It leaves out the epilogue.
  virtual bool tryRun(const kernel::Convolve& kernel) = 0;
  virtual bool tryRun(const kernel::ConvolutionWeightGradient& kernel) = 0;
};

/// Throws an Error that says why it cannot.
std::unique_ptr<Cudnn> loadCudnn(StreamContext& context, ConvolutionWorkspace& workspace);

}  // namespace paddle::cuda
