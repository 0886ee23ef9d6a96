#pragma once

#include "paddle/backend/cuda/Cudnn.h"
#include "paddle/backend/cuda/Gemm.h"

namespace paddle::cuda {

/// Convolutions on one stream: by cuDNN, or by im2col and cuBLAS if that is missing or refuses.
class Convolver {
 public:
  /// No convolution will take more than `workspaceLimit` bytes of working memory, or than the
  /// megabyte that im2col needs at least.
  Convolver(StreamContext& context, Cublas& cublas, size_t workspaceLimit)
      : context_(context), cublas_(cublas), workspace_(context.stream(), workspaceLimit) {}

  void run(const kernel::Convolve& kernel);
  void run(const kernel::ConvolutionWeightGradient& kernel);

  ConvolutionWorkspace& workspace() { return workspace_; }
  const ConvolutionWorkspace& workspace() const { return workspace_; }

 private:
  /// Null if it cannot be loaded. That is tried at the first convolution.
  Cudnn* cudnn();

  // In Convolution.cu.
  void byIm2col(const kernel::Convolve& k);
  void byIm2col(const kernel::ConvolutionWeightGradient& k);
  /// Room for the patches of some output pixels.
  Matrix patchesFor(const ConvolutionShape& shape, int64_t pixels);

  StreamContext& context_;
  Cublas& cublas_;
  ConvolutionWorkspace workspace_;
  std::unique_ptr<Cudnn> cudnn_;
  bool hasTriedCudnn_ = false;
};

template <class K>
concept Convolves = requires(Convolver& convolver, const K& kernel) {
  convolver.run(kernel);
};

}  // namespace paddle::cuda
