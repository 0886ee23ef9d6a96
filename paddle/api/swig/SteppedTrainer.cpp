#include "paddle/api/swig/SteppedTrainer.h"

#include <glog/logging.h>

#include <cmath>

#include "paddle/api/swig/Settings.h"
#include "paddle/api/swig/Updater.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/trainer/Divergence.h"
#include "paddle/trainer/ParameterLog.h"

namespace paddle::python {
namespace {

/// What the caller has loaded stays. So does what was drawn or trained, unless the flags name a
/// checkpoint. Returns the first pass.
int fillInValues(Session& session, const Machine& machine, const ValuesBackup& before) {
  const StartingPoint& start = session.start();
  std::vector<size_t> kept;
  for (size_t index = 0; index < session.parameters().size(); ++index) {
    if (machine.isLoaded(index) || (!start.path && !before.isZero(index))) kept.push_back(index);
  }
  if (kept.size() < session.parameters().size()) {
    session.setStartingValues();
    for (const size_t index : kept) before.restore(index);
  }
  LOG_IF(INFO, !kept.empty()) << kept.size() << " of " << session.parameters().size()
                              << " parameters keep the values that the machine had";
  return start.pass;
}

/// Drops what an earlier optimizer has left. Returns the first pass.
int startAfresh(Session& session, const Machine& machine, const ValuesBackup& before) {
  const Options& options = session.options();
  const std::map<std::string, bool> isSet = {
      {"trainer_id", options.trainerId != 0},
      {"resume", options.resume},
      {"saving_period_by_batches", options.savingPeriodByBatches > 0},
      {"average_test_period", options.averageTestPeriod > 0},
      {"keep_last", options.keepLast > 0},
      {"patience", options.stopping.patience > 0},
      {"keep_best", options.stopping.keepBest},
      {"tensorboard", options.tensorboard}};
  for (const auto& [flag, set] : isSet) {
    if (set) fail("--{} is not built for py_paddle's Trainer", flag);
  }
  const int pass = fillInValues(session, machine, before);
  for (Parameter& parameter : session.parameters()) {
    for (const Parameter* copy : parameter.copies()) {
      for (int type = PARAMETER_VALUE + 1; type < NUM_PARAMETER_TYPES; ++type) {
        const Matrix state = copy->matrix(ParameterType(type));
        if (state.data) copy->device().run(kernel::Fill{.value = 0, .y = storeIn(state)});
      }
    }
  }
  return pass;
}

void logTest(const EvalResults& scores, const GradientMachine& machine) {
  LOG(INFO) << fmt::format(" Test samples={} cost={:g} Eval: {}", scores.samples, scores.meanCost(),
                           machine.report(scores));
}

}  // namespace

SteppedTrainer::SteppedTrainer(Machine& machine, std::span<const char> config)
    : SteppedTrainer(machine, config, ValuesBackup(machine.session().parameters())) {}

SteppedTrainer::SteppedTrainer(Machine& machine, std::span<const char> config,
                               const ValuesBackup& before)
    : machine_(parseConfig(config), &machine, /*carriesState=*/false),
      options_(session().options()),
      pass_(startAfresh(session(), machine, before)),
      updater_(session().config().opt_config(), session().parameters(), session().workers(),
               /*storesRates=*/options_.showParameterStatsPeriod > 0) {
  machine_.wantEvaluators();
  machine_.startPass(pass_);
  if (session().config().has_data_config())
    source_.emplace(session().openDataLoader(LoaderMode::kTraining));
  if (session().config().has_test_data_config())
    tester_.emplace(session(), LoaderMode::kTestWhileTraining);
}

void SteppedTrainer::startPass() {
  machine_.startPass(pass_);
  isReading_ = false;
}

Feed SteppedTrainer::given(std::vector<InputSlot> slots, int64_t size) {
  Feed feed = makeFeed(machine_.network().model(), std::move(slots));
  feed.batch.size = size;
  return feed;
}

std::optional<Feed> SteppedTrainer::next(Mode mode) {
  if (!source_) fail("the config has no training data; give define_py_data_sources2 a train_list");
  Feed feed{.slots = source_->slots()};
  // An id slot's width is only its declared range, which a caller's batch does not have.
  for (TensorType& type : feed.slots) type.width = type.kind == TensorKind::kId ? 0 : type.width;
  source_->setIdLimits(machine_.network().machineFor(feed.slots, mode).program().idLimits());
  if (!std::exchange(isReading_, true)) source_->startPass(session().random()["order"][pass_]);
  if (!source_->next(feed.batch)) return std::nullopt;
  return feed;
}

void SteppedTrainer::train(std::vector<InputSlot> slots, int64_t size) {
  step(given(std::move(slots), size));
}

bool SteppedTrainer::trainOnNext() {
  std::optional<Feed> feed = next(Mode::kTrain);
  if (feed) step(std::move(*feed));
  return feed.has_value();
}

bool SteppedTrainer::forwardNext() {
  std::optional<Feed> feed = next(Mode::kTest);
  if (!feed) return false;
  machine_.network().forward(std::move(*feed), Mode::kTest, machine_.nextKey(Mode::kTest));
  machine_.network().lastMachine().takeResults();
  return true;
}

void SteppedTrainer::step(Feed feed) {
  if (testScores_) fail("a test period is open; call finishTestPeriod() before training on");
  if (!saver_) saver_.emplace(session()).begin();
  Network& network = machine_.network();
  if (batchesDone_ > 0 && feed.slots != slots_)
    fail("the slots of this batch are of other types than those of the batches before it");
  GradientMachine& compiled = network.machineFor(feed.slots, Mode::kTrain);
  if (batchesDone_ == 0) {
    slots_ = feed.slots;
    progress_.emplace(compiled, options_);
  }

  const Batch batch = feed.batch;
  const RandomKey key = machine_.nextKey(Mode::kTrain);
  if (!std::isfinite(network.forward(std::move(feed), Mode::kTrain, key)))
    failDiverged(fmt::format("in pass {}, batch {}", pass_, batchesDone_ + 1), compiled, batch,
                 key);
  const std::span<const Gradients> gradients = network.backward();
  updater_.update(gradients, batch.size, pass_);
  ++batchesDone_;
  requireFinite(updater_, pass_);

  if (options_.logClipping)
    logClipping(options_.communicator, session().parameters(), gradients,
                session().config().opt_config());
  if (isDue(batchesDone_, options_.showParameterStatsPeriod))
    logParameterStatistics(options_.communicator, session().parameters(), gradients);
  progress_->afterBatch(batchesDone_);
  if (isDue(batchesDone_, options_.testPeriod)) testOnSource();
}

void SteppedTrainer::finishPass() {
  if (batchesDone_ == 0) return;
  if (testScores_) fail("a test period is open; call finishTestPeriod() before the pass ends");
  updater_.finishPass();
  progress_->afterPass(pass_, std::exchange(batchesDone_, 0));
  const int finished = pass_++;
  hasUnsavedPass_ = true;
  startPass();
  try {
    testOnSource();
  } catch (const Error&) {
    save();  // Bad test data must not cost the pass that has just been trained.
    throw;
  }
  if (isDue(finished, options_.savingPeriod)) save();
}

void SteppedTrainer::finish() {
  if (hasUnsavedPass_ && batchesDone_ == 0) save();
}

/// The pass that ended last.
void SteppedTrainer::save() {
  ResumeState state;
  state.set_pass(pass_);
  state.add_ranks();
  saver_->save(passFolder(options_.saveDir, pass_ - 1), updater_, state);
  hasUnsavedPass_ = false;
}

void SteppedTrainer::testOnSource() {
  if (!tester_) return;
  const AveragedValues averaged(updater_);
  logTest(tester_->run(), tester_->machine());
}

void SteppedTrainer::startTest() {
  updater_.apply();
  testScores_.emplace();
}

void SteppedTrainer::test(std::vector<InputSlot> slots, int64_t size) {
  if (!testScores_) fail("call startTestPeriod() before testOneDataBatch()");
  Network& network = machine_.network();
  network.forward(given(std::move(slots), size), Mode::kTest, machine_.nextKey(Mode::kTest));
  *testScores_ += network.lastMachine().takeResults();
}

void SteppedTrainer::finishTest() {
  updater_.restore();
  const EvalResults scores = std::exchange(testScores_, std::nullopt).value_or(EvalResults{});
  if (scores.samples == 0) {
    LOG(WARNING) << "There were no test samples";
    return;
  }
  const GradientMachine& compiled = machine_.network().lastMachine();
  compiled.program().logSummaries(scores, Period::kTestWhileTraining);
  logTest(scores, compiled);
}

}  // namespace paddle::python
