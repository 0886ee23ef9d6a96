#pragma once

#include <cstring>

#include "paddle/backend/tests/emulator/Emulator.h"

namespace cub {

/// CUB's protocol: a call without memory only asks how much it needs.
inline cudaError_t withTemporaryStorage(const char* name, void* memory, size_t& bytes,
                                        size_t needed, cudaStream_t stream,
                                        const paddle::emulator::Work& work) {
  if (!memory) {
    bytes = needed;
    return cudaSuccess;
  }
  if (bytes < needed) return cudaErrorInvalidValue;
  paddle::emulator::enqueueLaunch(name, stream, [=] {
    std::memset(memory, 0xFF, needed);
    work();
  });
  return cudaSuccess;
}

}  // namespace cub
