#pragma once

#include "paddle/backend/cuda/StreamContext.h"

namespace paddle::cuda {

/// The one block of working memory that all convolutions of a stream share. Its limit falls when
/// the GPU runs short of memory, and they then take algorithms that need less.
class ConvolutionWorkspace : public Workspace {
 public:
  ConvolutionWorkspace(cudaStream_t stream, size_t limit) : Workspace(stream), limit_(limit) {}

  /// False if `bytes` is over the limit, or over half of what the GPU has left.
  bool tryReserve(size_t bytes);
  /// Gives its memory back, and halves what it may take again. False if it has none.
  bool shrink();

 private:
  size_t limit_;
};

}  // namespace paddle::cuda
