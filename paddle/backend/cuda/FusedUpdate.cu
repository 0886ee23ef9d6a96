#include "paddle/backend/cuda/MultiTensor.cuh"
#include "paddle/kernels/FusedUpdate.h"

namespace paddle::cuda {
namespace optimizer {

#include "paddle/kernels/formulas/FusedUpdate-inl.h"

struct Element {
  int64_t index;

  __device__ float load(const float* array) const { return array[index]; }
  __device__ void store(float* array, float x) const { array[index] = x; }
};

/// Threads may race here, but only to write the same number.
__device__ void flagDivergence(float probe, uint32_t batch, uint32_t* diverged) {
  if (!isfinite(probe) && *diverged == 0) *diverged = batch;
}

/// Row y of the grid takes every gridDim.y-th parameter.
template <class M>
__global__ void denseKernel(M method, const DenseUpdate* parameters, int count,
                            const float* const* gradients) {
  for (int which = blockIdx.y; which < count; which += gridDim.y) {
    const DenseUpdate& own = parameters[which];
    const LazyDecay decay = own.step.decaySince(own.step.denseTimestamps());
    for (int64_t i = own.elements.begin + globalThreadIndex(); i < own.elements.end;
         i += threadCount()) {
      float g = 0;
      for (int64_t part = own.gradients.begin; part < own.gradients.end; ++part)
        g += gradients[part][i];
      flagDivergence(update(method, own.step, own.state, decay, Element{i}, g), own.step.batch,
                     own.diverged);
    }
  }
}

template <class M>
void updateDense(M method, const kernel::UpdateDense& k, StreamContext& context) {
  int64_t longest = 1;
  for (const DenseUpdate& own : k.parameters) longest = std::max(longest, own.elements.size());

  const auto [parameters, gradients] = uploadLists(k.parameters, k.gradients, context);
  const auto count = static_cast<int>(k.parameters.size());
  launchKernel(denseKernel<M>, multiTensorGrid(longest, count, context), context.stream(), method,
               parameters, count, gradients);
}

template <class M>
void updateRows(M method, const kernel::UpdateRows& k, StreamContext& context) {
  const int64_t width = k.gradient.sums.cols;
  launchForEachElement(k.gradient.sums.rows, width, context, [=] __device__(int64_t i, int64_t c) {
    if (i >= *k.gradient.count) return;
    const int64_t row = k.gradient.rows[i];
    const LazyDecay decay =
        k.step.decaySince(k.timestamps ? k.timestamps[row] : k.step.denseTimestamps());
    const float g = k.gradient.sums.row(i)[c];
    flagDivergence(update(method, k.step, k.state, decay, Element{row * width + c}, g),
                   k.step.batch, k.diverged);
  });
}

}  // namespace optimizer

template <>
void run(const kernel::UpdateDense& k, StreamContext& context) {
  if (k.parameters.empty()) return;
  optimizer::withMethodOf(k.parameters[0].step,
                          [&](auto method) { optimizer::updateDense(method, k, context); });
}

// In these two the timestamps advance in a launch of their own, since all threads of a row read
// them.

template <>
void run(const kernel::UpdateRows& k, StreamContext& context) {
  optimizer::withMethodOf(k.step, [&](auto method) { optimizer::updateRows(method, k, context); });
  if (!k.timestamps) return;
  launchForEachElement(k.gradient.sums.rows, 1, context, [=] __device__(int64_t i, int64_t) {
    if (i < *k.gradient.count) k.timestamps[k.gradient.rows[i]] = {k.step.batch, k.step.batch};
  });
}

template <>
void run(const kernel::CatchUpRows& k, StreamContext& context) {
  launchForEachElement(k.rows.size(), k.width, context, [=] __device__(int64_t i, int64_t c) {
    const int64_t row = k.rows.begin + i;
    if (k.isBehind(row))
      optimizer::catchUp<float>(k.step, k.state, k.decayOf(row),
                                optimizer::Element{row * k.width + c});
  });
  if (!k.advancesTimestamps()) return;
  launchForEachElement(k.rows.size(), 1, context, [=] __device__(int64_t i, int64_t) {
    k.timestamps[k.rows.begin + i].caughtUp = k.step.batch;
  });
}

}  // namespace paddle::cuda
