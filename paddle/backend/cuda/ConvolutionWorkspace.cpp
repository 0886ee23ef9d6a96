#include "paddle/backend/cuda/ConvolutionWorkspace.h"

#include "paddle/tensor/Device.h"

namespace paddle::cuda {

bool ConvolutionWorkspace::tryReserve(size_t bytes) {
  if (bytes > limit_) return false;
  if (bytes <= size()) return true;
  size_t unused = 0;
  size_t total = 0;
  PADDLE_CUDA(cudaMemGetInfo(&unused, &total));
  try {
    if (bytes <= (unused + size()) / 2) reserve(bytes);
  } catch (const OutOfMemory&) {  // Another process may have taken the memory meanwhile.
  }
  if (bytes > size()) limit_ = bytes - 1;
  return bytes <= size();
}

bool ConvolutionWorkspace::shrink() {
  if (size() == 0) return false;
  limit_ = std::min(limit_, size() / 2);
  release();
  return true;
}

}  // namespace paddle::cuda
