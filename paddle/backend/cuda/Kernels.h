#pragma once

#include "paddle/backend/cuda/StreamContext.h"

namespace paddle {
struct Kernel;
}

namespace paddle::cuda {

/// Launches any kernel but those of cuBLAS and cuDNN.
void launch(const Kernel& kernel, StreamContext& context);

/// Specialized for each kernel that is not Portable, in the file that is named like its header.
template <class K>
void run(const K& kernel, StreamContext& context);

/// to += from, in few enough blocks to leave the GPU to other streams.
void addInBackground(const float* from, float* to, int64_t count, cudaStream_t stream);

/// Fails if the build has no code for the current GPU.
cudaError_t probeKernels();

}  // namespace paddle::cuda
