#include "paddle/machine/Replica.h"

#include "paddle/kernels/Reductions.h"

namespace paddle {

Replica::Replica(const Program& program, const Parameters& parameters, Device& device, Device& host)
    : program_(program),
      parameters_(parameters),
      device_(device),
      executor_(program.plan, parameters, device, &host),
      cost_(device, 1) {
  for (const TensorType& type : program.slots) columns_.push_back({.type = type});
  for (const ShardLookup& lookup : program.lookups) {
    columns_.emplace_back();
    fetchedValues_.emplace_back(program.plan.graph.values[lookup.weight].onHost ? host : device);
  }
  for (const auto& evaluator : program.evaluators)
    accumulators_.emplace_back(*evaluator, executor_, device);
}

void Replica::run(const Batch& batch, MicroBatch part, RandomKey key, Gradients* gradients,
                  const GradReadyHooks& hooks) {
  const auto finishGradients = [&] {
    if (gradients && part.isLast) std::ranges::for_each(*gradients, &Gradient::finish);
  };
  if (gradients && part.isFirst) std::ranges::for_each(*gradients, &Gradient::clear);
  executor_.movingAverages().clear();
  const Range samples = samples_ = part.samples;
  if (isEmpty()) return finishGradients();
  const Profile::Span data(profile_, Profile::Phase::kData);
  for (int slot = 0; slot < std::ssize(program_.slots); ++slot) {
    gather(std::span(batch.samples).subspan(samples.begin, samples.size()), slot, columns_[slot]);
  }
  device_.beginCapture();
  bindFetchedRows();
  executor_.setSlots(columns_);

  const Profile::Span forward(profile_, Profile::Phase::kForward);
  executor_.forward({.batch = key, .firstSample = batch.firstSample + samples.begin});
  if (gradients) {
    const Profile::Span backward(profile_, Profile::Phase::kBackward);
    executor_.backward(*gradients, hooks);
    finishGradients();
  }
  updateMetrics();
  device_.endCapture();

  // These copies go to new addresses in each batch, so they must not be part of the step's graph.
  device_.beginCapture();
  std::ranges::for_each(accumulators_, &MetricAccumulator::keepHostInputs);
  device_.endCapture();
}

void Replica::backward(Gradients& gradients) {
  std::ranges::for_each(gradients, &Gradient::clear);
  if (isEmpty()) return;
  device_.beginCapture();
  executor_.backward(gradients);
  std::ranges::for_each(gradients, &Gradient::finish);
  device_.endCapture();
}

void Replica::bindFetchedRows() {
  for (size_t i = 0; i < program_.lookups.size(); ++i) {
    const ShardLookup& lookup = program_.lookups[i];
    const FetchedRows& fetched = parameters_[lookup.parameter].fetched();
    HostTensor& indices = columns_[program_.slots.size() + i] = columns_[lookup.slot];
    for (int32_t& id : indices.ids) id = id < 0 ? id : fetched.indices.find(id);
    executor_.feed(lookup.weight, {.rows = std::ssize(fetched.rows),
                                   .values = fetchedValues_[i].mirror(fetched.values)});
  }
}

void Replica::updateMetrics() {
  const Profile::Span span(profile_, Profile::Phase::kMetrics);
  std::ranges::for_each(accumulators_, &MetricAccumulator::update);
  for (const ValueId output : program_.outputs) {
    const Tensor& tensor = executor_.value(output);
    if (tensor.type.isDense()) device_.run(kernel::AddToTotal{tensor.matrix(), cost_.data()});
  }
}

void Replica::write() const {
  if (isEmpty()) return;
  for (size_t i = 0; i < accumulators_.size(); ++i)
    program_.evaluators[i]->write(accumulators_[i], samples_.begin);
}

double Replica::takeCost() {
  constexpr double kZero = 0;
  const double cost = toHost(device_, cost_.data());
  cost_.upload({&kZero, 1});
  return cost;
}

}  // namespace paddle
