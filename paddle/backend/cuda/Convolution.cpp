#include "paddle/backend/cuda/Convolution.h"

#include <cstdio>

#include <atomic>
#include "paddle/backend/cuda/Kernels.h"
#include "paddle/base/Error.h"
#include "paddle/kernels/Kernel.h"

namespace paddle::cuda {

Cudnn* Convolver::cudnn() {
  if (std::exchange(hasTriedCudnn_, true)) return cudnn_.get();
  try {
    cudnn_ = loadCudnn(context_, workspace_);
  } catch (const Error& error) {
    static std::atomic_flag hasWarned;
    if (!hasWarned.test_and_set())
      std::fprintf(stderr, "Convolutions run without cuDNN, and so more slowly: %s\n",
                   error.what());
  }
  return cudnn_.get();
}

void Convolver::run(const kernel::Convolve& k) {
  if (k.x.rows == 0) return;
  if (cudnn() && k.hasEpilogue() && cudnn()->tryWithEpilogue(k)) return;
  if (!cudnn() || !cudnn()->tryRun(k)) byIm2col(k);
  if (!k.hasEpilogue()) return;
  const Matrix pixels{k.y.data, k.y.size() / k.outputChannels(), k.outputChannels()};
  launch({kernel::Unary{k.function, pixels, k.bias, storeIn(pixels)}}, context_);
}

void Convolver::run(const kernel::ConvolutionWeightGradient& k) {
  if (k.x.rows == 0) return launch({kernel::Fill{0, k.dw}}, context_);
  if (!cudnn() || !cudnn()->tryRun(k)) byIm2col(k);
}

}  // namespace paddle::cuda
