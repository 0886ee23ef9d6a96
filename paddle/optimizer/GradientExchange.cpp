#include "paddle/optimizer/GradientExchange.h"

#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

constexpr int kArraysOfTerms = 4;

}  // namespace

GradientExchange::GradientExchange(const Parameter& parameter, size_t index, const Workers& workers)
    : parameter_(&parameter), index_(index), workers_(&workers) {
  for (Device* device : workers.memories()) {
    Site& site = sites_.emplace_back(Site{device, DeviceArray<float>(*device)});
    for (int i = 0; i < kArraysOfTerms * workers.size(); ++i) site.received.emplace_back(*device);
  }
}

size_t GradientExchange::siteOf(int worker) const {
  const int ordinal = workers_->device(worker).ordinal();
  return std::ranges::find_if(sites_,
                              [&](const Site& site) { return site.device->ordinal() == ordinal; }) -
         sites_.begin();
}

void GradientExchange::exchange(std::span<const Gradients> gradients) {
  for (Site& site : sites_) site.parts.clear();
  if (std::ranges::any_of(gradients, [&](const Gradients& own) { return own[index_].dense(); }))
    sumDenseParts(gradients);
  for (int worker = 0; worker < std::ssize(gradients); ++worker) {
    const SparseRowGrad terms = gradients[worker][index_].sparse();
    if (terms.count > 0) handRound(terms, worker);
  }
}

void GradientExchange::sumDenseParts(std::span<const Gradients> gradients) {
  const int64_t size = parameter_->size();
  sums_.clear();
  for (Site& site : sites_) {
    if (!site.sum.data()) site.sum = parameter_->newArray(*site.device);
    OutputView sum = storeIn({site.sum.data(), 1, size});
    for (int worker = 0; worker < std::ssize(gradients); ++worker) {
      const float* part = gradients[worker][index_].dense();
      if (!part || &sites_[siteOf(worker)] != &site) continue;
      site.device->run(kernel::Map{.x = {part, 1, size}, .y = sum});
      sum.adds = true;
    }
    if (!sum.adds) site.device->run(kernel::Fill{.value = 0, .y = sum});
    sums_.push_back(sum.data);
    site.parts.dense.push_back(sum.data);
  }
  workers_->interconnect().sum(sums_, size);
}

void GradientExchange::handRound(const SparseRowGrad& terms, int worker) {
  const size_t source = siteOf(worker);
  for (Site& site : sites_) site.parts.terms.push_back(terms);

  int next = kArraysOfTerms * worker;
  const auto send = [&](int64_t count, const auto& pointerIn) {
    using Pointer = std::remove_reference_t<decltype(pointerIn(sites_[0].parts.terms.back()))>;
    const int64_t bytes = count * static_cast<int64_t>(sizeof(*Pointer()));
    arrays_.clear();
    for (Site& site : sites_) {
      Pointer& pointer = pointerIn(site.parts.terms.back());
      if (&site != &sites_[source])
        pointer = reinterpret_cast<Pointer>(site.received[next].reserve(bytes));
      arrays_.push_back(const_cast<void*>(static_cast<const void*>(pointer)));
    }
    workers_->interconnect().broadcast(static_cast<int>(source), arrays_, bytes);
    ++next;
  };
  send(
      terms.count, [](SparseRowGrad & own) -> auto& { return own.rows; });
  send(
      terms.count, [](SparseRowGrad & own) -> auto& { return own.sources; });
  send(
      terms.count, [](SparseRowGrad & own) -> auto& { return own.scales; });
  send(
      terms.vectors.size(), [](SparseRowGrad & own) -> auto& { return own.vectors.data; });
}

}  // namespace paddle
