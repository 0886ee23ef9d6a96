#pragma once

#include "paddle/backend/cuda/StreamContext.h"
#include "paddle/kernels/Convolution.h"

namespace paddle::cuda {

/// Convolutions on one stream.
class Convolver {
 public:
  virtual ~Convolver() = default;

  virtual void run(const kernel::Convolve& kernel) = 0;
  virtual void run(const kernel::ConvolutionWeightGradient& kernel) = 0;
};

template <class K>
concept Convolves = requires(Convolver& convolver, const K& kernel) {
  convolver.run(kernel);
};

/// Loads cuDNN, or throws an Error that says why it cannot. No convolution will take more than
/// `workspaceLimit` bytes of working memory.
std::unique_ptr<Convolver> convolveWithCudnn(StreamContext& context, size_t workspaceLimit);

}  // namespace paddle::cuda
