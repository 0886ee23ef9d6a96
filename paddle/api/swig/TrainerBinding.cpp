#include "paddle/api/swig/TrainerBinding.h"

#include <glog/logging.h>

#include "paddle/api/swig/Settings.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/trainer/callbacks/DefaultCallbacks.h"

namespace paddle::python {
namespace {

/// Values that the caller has loaded or written stay, unless the run is resumed. So do other values
/// that are not 0, unless the flags name a checkpoint.
void initializeMissingValues(Session& session, const MachineBinding& machine,
                             const ValuesBackup& before) {
  const StartingPoint& start = session.start();
  if (start.use == StartingPoint::kResume) return session.initializeParameters();
  std::vector<size_t> kept;
  for (size_t index = 0; index < session.parameters().size(); ++index) {
    if (machine.isLoaded(index) || (!start.path && !before.isZero(index))) kept.push_back(index);
  }
  if (kept.size() < session.parameters().size()) {
    session.initializeParameters();
    for (const size_t index : kept) before.restore(index);
  }
  LOG_IF(INFO, !kept.empty()) << kept.size() << " of " << session.parameters().size()
                              << " parameters keep the values that the machine had";
}

void clearOptimizerState(Parameters& parameters) {
  for (Parameter& parameter : parameters) {
    for (const Parameter* copy : parameter.copies()) {
      for (int type = PARAMETER_VALUE + 1; type < NUM_PARAMETER_TYPES; ++type) {
        const Matrix state = copy->matrix(ParameterType(type));
        if (state.data) copy->device().run(kernel::Fill{.value = 0, .y = storeIn(state)});
      }
    }
  }
}

Trainer makeTrainer(Session& session, MachineBinding& origin, const ValuesBackup& before) {
  if (session.options().trainerId != 0) fail("--trainer_id is not built for py_paddle's Trainer");
  if (session.start().use == StartingPoint::kResume) {
    if (const std::optional<Manifest> saved = session.checkpoint()->manifest()) {
      requireResumable(*session.checkpoint(), saved->config().model_config(),
                       session.config().model_config());
    }
  }
  origin.expectWrites();
  initializeMissingValues(session, origin, before);
  clearOptimizerState(session.parameters());
  return {session, defaultCallbacks(session, LockSaveDir::kAtTrainStart),
          Trainer::CallerOwnsModel()};
}

}  // namespace

TrainerBinding::TrainerBinding(MachineBinding& machine, std::span<const char> config)
    : TrainerBinding(machine, config, ValuesBackup(machine.session().parameters())) {}

TrainerBinding::TrainerBinding(MachineBinding& machine, std::span<const char> config,
                               const ValuesBackup& before)
    : machine_(parseConfig(config), &machine, /*carriesState=*/false),
      trainer_(makeTrainer(machine_.session(), machine, before)) {
  machine_.enableEvaluators();
  machine_.expectWrites();
}

// A batch must not outlive the trainer's data loader.
TrainerBinding::~TrainerBinding() { network().releaseBatch(); }

void TrainerBinding::startPass() {
  network().forgetState();
  trainer_.rewind();
}

void TrainerBinding::finishPass() {
  if (!trainer_.isInPass() || trainer_.batch() == 0) return;
  if (testResults_) fail("a test period is open; call finishTestPeriod() before the pass ends");
  network().forgetState();
  try {
    trainer_.finishPass();
  } catch (const Error& error) {
    trainer_.reportError(error);
    throw;
  }
}

Feed TrainerBinding::feedOf(std::vector<InputSlot> slots, int64_t size) {
  Feed feed = makeFeed(network().model(), std::move(slots));
  feed.batch.size = size;
  return feed;
}

std::optional<Feed> TrainerBinding::nextFeed(Mode mode) {
  DataLoader* loader = trainer_.loader();
  if (!loader) fail("the config has no training data; give define_py_data_sources2 a train_list");
  Feed feed{.slots = loader->slots()};
  // The width of an id slot is only its declared range, which a caller's batch does not have.
  for (TensorType& type : feed.slots) type.width = type.kind == TensorKind::kId ? 0 : type.width;
  loader->setIdLimits(network().machineFor(feed.slots, mode).program().idLimits());
  if (!trainer_.nextBatch(feed.batch)) return std::nullopt;
  return feed;
}

void TrainerBinding::train(std::vector<InputSlot> slots, int64_t size) {
  trainOn(feedOf(std::move(slots), size));
}

bool TrainerBinding::trainOnNext() {
  while (std::optional<Feed> feed = nextFeed(Mode::kTrain)) {
    const bool isSkipped = trainer_.isSkipping();
    trainOn(std::move(*feed));
    if (!isSkipped) return true;
  }
  return false;
}

bool TrainerBinding::forwardNext() {
  std::optional<Feed> feed = nextFeed(Mode::kTest);
  if (feed) network().forward(std::move(*feed), Mode::kTest, machine_.nextKey(Mode::kTest));
  return feed.has_value();
}

/// Gets the trainer ready for a batch on this machine.
void TrainerBinding::prepare(GradientMachine& machine) {
  trainer_.setMachine(machine);
  if (!hasStarted_) trainer_.start();
  hasStarted_ = true;
  if (!trainer_.isInPass() || trainer_.batch() == 0) trainer_.startPass();
}

void TrainerBinding::trainOn(Feed feed) {
  if (testResults_) fail("a test period is open; call finishTestPeriod() before training on");
  if (trainer_.isInPass() && trainer_.batch() > 0 &&
      feed.slots != trainer_.machine().program().slots)
    fail("the slots of this batch are of other types than those of the batches before it");

  const Batch batch = feed.batch;
  if (trainer_.isSkipping()) {
    prepare(network().machineFor(feed.slots, Mode::kTrain));
    return trainer_.trainBatch(batch);
  }
  network().run(std::move(feed), Mode::kTrain, trainer_.batchKey(), [&](GradientMachine& machine) {
    prepare(machine);
    trainer_.forwardBackward(batch);
  });
  trainer_.update(batch);
}

void TrainerBinding::startTest() {
  trainer_.updater().apply();
  testResults_.emplace();
}

void TrainerBinding::test(std::vector<InputSlot> slots, int64_t size) {
  if (!testResults_) fail("call startTestPeriod() before testOneDataBatch()");
  network().forward(feedOf(std::move(slots), size), Mode::kTest, machine_.nextKey(Mode::kTest));
  *testResults_ += network().lastResults();
}

void TrainerBinding::finishTest() {
  trainer_.updater().restore();
  const EvalResults results = std::exchange(testResults_, std::nullopt).value_or(EvalResults{});
  if (results.samples == 0) {
    LOG(WARNING) << "There were no test samples";
    return;
  }
  const GradientMachine& machine = network().lastMachine();
  machine.program().logSummaries(results, Period::kTestWhileTraining);
  trainer_.reportTest({.metrics = {results, machine}});
}

}  // namespace paddle::python
