#pragma once

// For a kernel that takes a list of parameters and a list of their gradients in one launch.

#include <utility>

#include "paddle/backend/cuda/Grid.cuh"

namespace paddle::cuda {

/// Copies both lists to scratch memory, in one upload.
template <class T>
std::pair<const T*, const float* const*> uploadLists(std::span<const T> parameters,
                                                     std::span<const float* const> gradients,
                                                     StreamContext& context) {
  ScratchLayout layout;
  const size_t parametersAt = layout.add<T>(parameters.size());
  const size_t gradientsAt = layout.add<const float*>(gradients.size());
  layout.allocate(context);
  std::vector<std::byte> lists(gradientsAt + gradients.size_bytes());
  std::ranges::copy(std::as_bytes(parameters), &lists[parametersAt]);
  std::ranges::copy(std::as_bytes(gradients), lists.data() + gradientsAt);
  context.upload(lists.data(), layout.at<std::byte>(0), lists.size());
  return {layout.at<T>(parametersAt), layout.at<const float*>(gradientsAt)};
}

/// A row of blocks for each of `count` parameters, of which the longest can use `threads`.
inline dim3 multiTensorGrid(int64_t threads, int count, const StreamContext& context) {
  // Most parameters are far shorter than the longest, and their spare blocks are wasted.
  constexpr unsigned kMaxPerSide = 1024;
  return {std::min(blocksFor(threads, context), kMaxPerSide),
          std::min(static_cast<unsigned>(count), kMaxPerSide)};
}

}  // namespace paddle::cuda
