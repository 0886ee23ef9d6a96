#pragma once

// The part of CUDA C++ that the kernels use.

#include <math.h>

#include <cstring>
#include <typeinfo>

#include "paddle/backend/tests/emulator/Emulator.h"

// Blocks take turns only at grid-wide barriers, across which no kernel keeps shared memory.
#undef __shared__
#define __shared__ static
#undef __launch_bounds__
#define __launch_bounds__(...)

inline void __syncthreads() { paddle::emulator::synchronizeBlock(); }
inline void __syncwarp() { paddle::emulator::shuffleXor(0, 0); }

template <class T>
T __shfl_xor_sync(unsigned mask, T x, int laneMask) {
  paddle::emulator::require(mask == ~0U, "only shuffles of whole warps are emulated");
  uint64_t word = 0;
  std::memcpy(&word, &x, sizeof(x));
  word = paddle::emulator::shuffleXor(word, laneMask);
  std::memcpy(&x, &word, sizeof(x));
  return x;
}

/// In a trace, a kernel goes by the mangled types of its parameters.
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  static_assert((sizeof(Parameters) + ...) <= 4096, "a kernel has too many bytes of parameters");
  return paddle::emulator::launchKernel(typeid(kernel).name(), *config,
                                        [kernel, arguments...] { kernel(arguments...); });
}

template <class Function>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function* /*kernel*/,
                                                          int /*threads*/, size_t /*shared*/) {
  *blocks = paddle::emulator::residentBlocks();
  return cudaSuccess;
}

template <class Function>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, Function* /*kernel*/) {
  const bool hasCode = paddle::emulator::setting("MAJOR", "9") >= "7";
  return hasCode ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}
