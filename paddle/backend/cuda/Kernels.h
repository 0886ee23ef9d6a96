#pragma once

#include <span>
#include <vector>

#include "paddle/backend/cuda/StreamContext.h"

namespace paddle {
struct Kernel;
}

namespace paddle::cuda {

/// Launches any kernel but a convolution. A GEMM gets our own kernel, which is for small ones.
void launch(const Kernel& kernel, StreamContext& context);

/// Specialized for each kernel that is neither fusable (see Grid.cuh) nor portable, in the file
/// that is named like its header.
template <class K>
void run(const K& kernel, StreamContext& context);

/// A persistent kernel runs a list of commands in device memory, with a grid-wide barrier after
/// each. A command is a fusable kernel with its arguments. So the hundreds of small kernels of an
/// RNN take one launch, whatever the lengths of its sequences.
namespace persistent {

/// Appends the kernel's command, unless it is not fusable, or large enough to gain from a launch of
/// its own. Returns whether it did.
bool encode(const Kernel& kernel, std::vector<std::byte>& commands);
/// Returns false, having run nothing, if the GPU cannot keep all the blocks resident.
bool launch(std::span<const std::byte> commandsOnDevice, StreamContext& context);

}  // namespace persistent

/// to += from, in few enough blocks to leave the GPU to other streams.
void addInBackground(const float* from, float* to, int64_t count, cudaStream_t stream);

/// Fails if the build has no code for the current GPU.
cudaError_t probeKernels();

}  // namespace paddle::cuda
