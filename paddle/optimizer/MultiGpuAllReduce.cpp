#include "paddle/optimizer/MultiGpuAllReduce.h"

#include <functional>

#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

constexpr int kArraysPerSparseGrad = 4;

}  // namespace

MultiGpuAllReduce::MultiGpuAllReduce(const Parameter& parameter, size_t index,
                                     const Workers& workers)
    : parameter_(&parameter), index_(index), workers_(&workers) {
  for (Device* device : workers.distinctDevices()) {
    PerGpu& gpu = gpus_.emplace_back(PerGpu{device, DeviceArray<float>(*device)});
    for (int i = 0; i < kArraysPerSparseGrad * workers.size(); ++i)
      gpu.received.emplace_back(*device);
  }
}

size_t MultiGpuAllReduce::gpuOf(int worker) const {
  return workers_->indexOf(workers_->device(worker));
}

void MultiGpuAllReduce::run(std::span<const Gradients> gradients) {
  for (PerGpu& gpu : gpus_) gpu.parts.clear();
  if (const auto& sums = gradients[0][index_].denseOnEachGpu(); !sums.empty()) {
    for (size_t i = 0; i < gpus_.size(); ++i) gpus_[i].parts.dense.push_back(sums[i]);
  } else if (std::ranges::any_of(gradients,
                                 [&](const Gradients& own) { return own[index_].dense(); })) {
    sumDenseParts(gradients);
  }
  broadcasts_.clear();
  for (int worker = 0; worker < std::ssize(gradients); ++worker) {
    const SparseRowGrad sparse = gradients[worker][index_].sparse();
    if (sparse.count > 0) addBroadcasts(sparse, worker);
  }
  if (!broadcasts_.empty()) workers_->interconnect().broadcast(broadcasts_);
}

void MultiGpuAllReduce::sumDenseParts(std::span<const Gradients> gradients) {
  const int64_t size = parameter_->size();
  sums_.clear();
  for (PerGpu& gpu : gpus_) {
    if (!gpu.sum.data()) gpu.sum = parameter_->newArray(*gpu.device);
    OutputView sum = storeIn({gpu.sum.data(), 1, size});
    for (int worker = 0; worker < std::ssize(gradients); ++worker) {
      const float* part = gradients[worker][index_].dense();
      if (!part || &gpus_[gpuOf(worker)] != &gpu) continue;
      gpu.device->run(kernel::Unary{.x = {part, 1, size}, .y = sum});
      sum.accumulates = true;
    }
    if (!sum.accumulates) gpu.device->run(kernel::Fill{.value = 0, .y = sum});
    sums_.push_back(sum.data);
    gpu.parts.dense.push_back(sum.data);
  }
  workers_->interconnect().allReduce(sums_, size);
}

void MultiGpuAllReduce::addBroadcasts(const SparseRowGrad& sparse, int worker) {
  const size_t source = gpuOf(worker);
  for (PerGpu& gpu : gpus_) gpu.parts.sparse.push_back(sparse);

  int next = kArraysPerSparseGrad * worker;
  const auto send = [&](int64_t count, const auto& pointerIn) {
    using Pointer = std::remove_reference_t<decltype(pointerIn(gpus_[0].parts.sparse.back()))>;
    const int64_t bytes = count * static_cast<int64_t>(sizeof(*Pointer()));
    broadcasts_.push_back(
        {.source = static_cast<int>(source), .bytes = static_cast<size_t>(bytes)});
    for (PerGpu& gpu : gpus_) {
      Pointer& pointer = pointerIn(gpu.parts.sparse.back());
      if (&gpu != &gpus_[source])
        pointer = reinterpret_cast<Pointer>(gpu.received[next].reserve(bytes));
      broadcasts_.back().arrays.push_back(const_cast<void*>(static_cast<const void*>(pointer)));
    }
    ++next;
  };
  send(sparse.count, std::mem_fn(&SparseRowGrad::rows));
  send(sparse.count, std::mem_fn(&SparseRowGrad::sources));
  send(sparse.count, std::mem_fn(&SparseRowGrad::scales));
  send(sparse.vectors.size(),
       [](SparseRowGrad& part) -> const float*& { return part.vectors.data; });
}

}  // namespace paddle
