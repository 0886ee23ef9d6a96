#include "paddle/api/swig/SgdBinding.h"

#include <cmath>

#include "paddle/api/swig/Settings.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/trainer/Divergence.h"

namespace paddle::python {
namespace {

void clearAveragingSums(Parameters& parameters) {
  for (Parameter& parameter : parameters) {
    for (const Parameter* copy : parameter.copies()) {
      for (const ParameterType type : {PARAMETER_SUM1, PARAMETER_SUM2, PARAMETER_SUM3}) {
        const Matrix sum = copy->matrix(type);
        if (sum.data) copy->device().run(kernel::Fill{.value = 0, .y = storeIn(sum)});
      }
    }
  }
}

/// A batch that advances a carried state cannot be recomputed, so the caller's machine runs it.
Network& networkToTrain(MachineBinding& callers, MachineBinding& own) {
  const bool carriesState = own.session().machineOptions(Mode::kTrain).lowering.carriesState;
  return carriesState ? callers.network() : own.network();
}

}  // namespace

SgdBinding::SgdBinding(MachineBinding& machine, std::span<const char> config)
    : machine_(machine),
      training_(parseConfig(config), &machine, /*carriesState=*/false),
      testing_({}, &machine, /*carriesState=*/false),
      network_(networkToTrain(machine, training_)) {
  network_.enableEvaluators();
  testing_.enableEvaluators();
}

void SgdBinding::start() {
  Session& session = training_.session();
  // Passes and batches count from 0 again, so the same seed would repeat the dropout masks.
  if (trainer_) session.setSeed(static_cast<uint32_t>(session.random()["again"].bits()) | 1);
  clearAveragingSums(session.parameters());
  trainer_.emplace(session, Callbacks(), Trainer::CallerOwnsModel());
}

void SgdBinding::feed(std::vector<InputSlot> slots) {
  Feed given = makeFeed(network_.model(), std::move(slots));
  network_.validate(given, Mode::kTrain);
  next_ = std::move(given);
}

double SgdBinding::forwardBackward() {
  update(/*keepsLayers=*/false);
  const Feed fed = std::exchange(next_, std::nullopt).value();
  const RandomKey key = trainer_->batchKey();
  network_.run(fed, Mode::kTrain, key, [&](GradientMachine& machine) {
    trainer_->setMachine(machine);
    if (!trainer_->isInPass()) {
      trainer_->startPass();
      pass_.clear();
    }
    trainer_->forwardBackward(fed.batch);
  });

  GradientMachine& machine = trainer_->machine();
  const EvalResults results = machine.takeResults();
  if (!std::isfinite(results.cost)) {
    failDiverged(fmt::format("in pass {}, batch {}", trainer_->pass(), trainer_->batch() + 1),
                 machine, fed.batch, key);
  }
  batch_.clear();
  training_.evaluate(batch_, results, machine);
  training_.evaluate(pass_, results, machine);
  awaitingUpdate_ = fed.batch;
  machine_.gradients().add(machine.gradients());
  if (&network_ != &machine_.network()) machine_.network().adopt(fed, Mode::kTrain, key);
  return results.cost;
}

void SgdBinding::update(bool keepsLayers) {
  const std::optional<Batch> batch = std::exchange(awaitingUpdate_, std::nullopt);
  if (!batch) return;
  machine_.gradients().take();
  if (keepsLayers) machine_.beforeWrite();
  trainer_->update(*batch);
}

void SgdBinding::finishPass() {
  if (!trainer_->isInPass()) pass_.clear();
  trainer_->finishPass();
  training_.logSummaries(pass_);
}

void SgdBinding::stop() {
  if (std::exchange(awaitingUpdate_, std::nullopt)) machine_.gradients().take();
  trainer_->updater().catchUp();
}

std::vector<float> SgdBinding::gradient(int parameter) {
  const Parameter& own = machine_.session().parameters().at(parameter);
  if (!awaitingUpdate_ || own.config().is_static()) return std::vector<float>(own.size());
  return denseSumOnHost(trainer_->machine().gradients(), parameter, own);
}

void SgdBinding::startTest() {
  test_.clear();
  testing_.forgetState();
}

double SgdBinding::test(std::vector<InputSlot> slots) {
  testing_.forward(std::move(slots), /*isTraining=*/false);
  testing_.evaluate(test_);
  return testing_.network().lastResults().cost;
}

MetricValues SgdBinding::finishTest() {
  testing_.logSummaries(test_);
  return testing_.metrics(test_);
}

void SgdBinding::apply() {
  if (trainer_) trainer_->updater().apply();
}

void SgdBinding::restore() {
  if (trainer_) trainer_->updater().restore();
}

}  // namespace paddle::python
