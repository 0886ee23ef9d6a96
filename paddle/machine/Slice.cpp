#include "paddle/machine/Slice.h"

#include "paddle/math/kernels/Reductions.h"

namespace paddle {

Slice::Slice(const Program& program, const Parameters& parameters, Device& device)
    : program_(program),
      device_(device),
      slots_(program.slots.size()),
      executor_(program.plan, parameters, device),
      deviceCost_(device, 1) {
  for (const Type& type : program.slots) {
    columns_.push_back({.type = type});
    deviceColumns_.emplace_back(device);
  }
  for (size_t i = 0; i < program.evaluators.size(); ++i) meters_.emplace_back(executor_, device);
}

void Slice::forward(const Batch& batch, Range samples, RandomKey key) {
  isEmpty_ = samples.size() == 0;
  if (isEmpty_) return;
  for (int slot = 0; slot < std::ssize(slots_); ++slot) {
    gather(std::span(batch.samples).subspan(samples.begin, samples.size()), slot, columns_[slot]);
    slots_[slot] = deviceColumns_[slot].show(columns_[slot]);
  }
  executor_.forward(slots_, {.batch = key, .firstSample = samples.begin});
}

void Slice::backward(Gradients& gradients) {
  for (Gradient& gradient : gradients) gradient.clear();
  if (isEmpty_) return;
  executor_.backward(gradients);
  for (Gradient& gradient : gradients) gradient.finish();
}

void Slice::score() {
  cost_ = 0;
  if (isEmpty_) return;
  for (size_t i = 0; i < meters_.size(); ++i) program_.evaluators[i]->observe(meters_[i]);

  deviceCost_.upload({&cost_, 1});
  for (const ValueId output : program_.outputs) {
    const Tensor& tensor = executor_.value(output);
    if (tensor.type.isDense()) device_.run(kernel::AddToTotal{tensor.matrix(), deviceCost_.data()});
  }
  cost_ = toHost(device_, deviceCost_.data());
}

}  // namespace paddle
