#include "paddle/trainer/Trainer.h"

#include <glog/logging.h>

#include "paddle/graph/ops/CarriedState.h"
#include "paddle/trainer/CheckpointFolders.h"
#include "paddle/trainer/Divergence.h"
#include "paddle/trainer/ParameterLog.h"
#include "paddle/trainer/ResumeFile.h"
#include "paddle/trainer/watch/ModelTable.h"
#include "paddle/utils/Interrupt.h"

namespace paddle {
namespace {

using Moment = MetricsLog::Moment;

constexpr size_t kMostLayersInTable = 20;

std::unique_ptr<Tester> testerFor(Experiment& experiment) {
  const Options& options = experiment.options();
  const bool tests = options.job == Job::kTrain && experiment.config().has_test_data_config();
  if (!options.predictOutputDir.empty()) {
    if (tests) fail("--predict_output_dir works only with --job=test");
    LOG(WARNING) << "--predict_output_dir has no effect without --job=test";
  }
  return tests ? std::make_unique<Tester>(experiment, Purpose::kTestWhileTraining) : nullptr;
}

int ranksThatSaved(const ResumeState& state) { return 1 + state.other_ranks_random_states_size(); }

}  // namespace

Trainer::Trainer(Experiment& experiment)
    : experiment_(experiment),
      options_(experiment.options()),
      cluster_(experiment.cluster()),
      source_(experiment.openSource(Purpose::kTraining)),
      machine_(experiment.machineFor(source_, experiment.machineOptions(Mode::kTrain))),
      tester_(testerFor(experiment)),
      start_(setStartingValues(experiment)),
      updater_(settingsOfOneRank(experiment.config().opt_config(), cluster_),
               experiment.parameters(), experiment.workers(),
               /*keepsRates=*/options_.showParameterStatsPeriod > 0),
      progress_(*machine_, options_),
      bar_(options_.progressBar),
      best_(options_.job == Job::kTrain
                ? bestPassFor(options_, tester_ ? &tester_->machine() : nullptr)
                : std::nullopt),
      runStarted_(std::chrono::system_clock::now().time_since_epoch() /
                  std::chrono::microseconds(1)),
      pass_(start_.pass),
      endPass_(options_.numPasses < 0 ? std::numeric_limits<int>::max()
                                      : int64_t{options_.startPass} + options_.numPasses),
      saves_(options_.job == Job::kTrain && !options_.isBystander()) {
  const bool hasTables = std::ranges::any_of(experiment.parameters(), &Parameter::isSparse);
  LOG(INFO) << "trainer mode: " << (hasTables ? "SgdSparseCpuTraining" : "Normal");
  if (const OptimizationConfig& config = experiment.config().opt_config(); takesLocalSteps(config))
    localSteps_ = std::make_unique<LocalSteps>(cluster_, config, experiment.parameters(), updater_);
  if (start_.continuesRun) resumeFrom(*start_.folder);
  if (saves_) prepareToSave(experiment);
  if (saves_ && cluster_.leads()) {
    const Moment start =
        owesTest_ ? Moment{pass_ - 1, Moment::kEndOfPass} : Moment{pass_, batchesDone_};
    metrics_.emplace(options_.saveDir, start, options_.tensorboard);
  }
  if (options_.averageTestPeriod > 0 && updater_.averages() && !options_.isBystander()) {
    averageMachine_ = experiment.machineFor(source_, experiment.machineOptions(Mode::kTest));
  }
}

void Trainer::resumeFrom(const Path& folder) {
  constexpr const char* kAsInV1 =
      ", so momentum, adaptive rates, averaging and the schedule start afresh, as in v1";
  if (!exists(folder / kResumeFile)) {
    LOG(WARNING) << folder.string() << " has no " << kResumeFile << kAsInV1;
    return;
  }
  File file = File::open(folder / kResumeFile);
  const ResumeState state = readResumeHeader(file);
  const bool hasSameRanks = ranksThatSaved(state) == cluster_.count();
  if (state.batches_done() > 0 && !hasSameRanks) {
    fail(
        "{} was saved inside a pass by {} MPI ranks, and now there are {}. Finish the pass with as "
        "many, or start it again with --start_pass={} in place of --resume",
        folder.string(), ranksThatSaved(state), cluster_.count(), state.pass());
  }
  if (!updater_.resume(state.updater(), file)) {
    LOG(WARNING) << file.path().string() << " was saved for other parameters or another optimizer"
                 << kAsInV1;
  } else if (localSteps_) {
    localSteps_->resumeCentre();
    if (state.has_local_steps() && hasSameRanks) localSteps_->resumeRank(file);
  }
  if (state.batches_done() > 0 && state.seed() != experiment_.seed()) {
    fail("cannot resume inside a pass with another --seed; {} was saved with {}", folder.string(),
         static_cast<int32_t>(state.seed()));
  }
  if (options_.resume) runStarted_ = state.run_started();
  samplesDone_ = state.logged_scores().samples() + state.recent_scores().samples();
  batchesDone_ = state.batches_done();
  savesInPass_ = state.saves_in_pass();
  source_.setReaderState(hasSameRanks && !cluster_.leads()
                             ? state.other_ranks_random_states(cluster_.rank() - 1)
                             : state.provider_random_state());
  progress_.resume(state);
  owesTest_ = state.owes_test();
  if (best_) best_->resume(state.best());
}

void Trainer::warnOfSurprises() const {
  const std::vector<Node>& nodes = machine_->program().plan.graph.nodes;
  LOG_IF(WARNING,
         std::ranges::none_of(nodes, [](const Node& node) { return node.op->startsGradient(); }))
      << options_.config << " has no cost layer, so all gradients are 0";
  if (!saves_ || options_.numPasses <= 0) return;

  LOG_IF(WARNING, !isDue(endPass_ - 1, options_.savingPeriod))
      << "With --saving_period=" << options_.savingPeriod << " the last pass, " << endPass_ - 1
      << ", will not be saved";
  const std::vector<SavedFolder> folders = savedFolders(options_.saveDir);
  LOG_IF(WARNING, !folders.empty() && folders.back().pass >= endPass_)
      << folders.back().path.string()
      << " is from a longer run. It will stay, and look like the newest checkpoint";
}

void Trainer::train() {
  for (const std::string& line :
       modelTable(experiment_.config().model_config(), experiment_.parameters(), source_.slots(),
                  kMostLayersInTable))
    LOG(INFO) << line;
  warnOfSurprises();
  LOG_IF(INFO, options_.resume && pass_ >= endPass_) << "All passes are done already";
  const GracefulStop gracefulStop;
  try {
    if (owesTest_) judgePass(pass_ - 1);
    while (pass_ < endPass_ && !isOutOfPatience()) trainOnePass();
    cluster_.together(throwIfInterrupted);
    if (best_ && cluster_.leads()) reportBest();
  } catch (const Interrupted&) {
    saveAndExplainStop();
    throw;
  } catch (const Error&) {
    progress_.endDots();
    throw;
  }
}

Trainer::PassResult Trainer::trainOnePass() {
  startPass();
  for (Batch batch; source_.next(batch);) {
    scoreAverageIfDue(batch);
    trainOnBatch(batch);
    afterBatch();
  }
  if (batchesDone_ == 0) fail("there are no training samples in {}", source_.name());

  requireFinite();
  updater_.finishPass();
  if (localSteps_) localSteps_->afterPass(batchesDone_);
  if (averageMachine_) averageMachine_->takeScores();
  PassResult result{.training = progress_.afterPass(pass_, batchesDone_)};
  if (metrics_) {
    metrics_->addPass(pass_, batchesDone_, result.training.samples,
                      machine_->program().measures(result.training));
  }
  result.test = finishPass();
  return result;
}

std::optional<Scores> Trainer::finishPass() {
  const int finished = pass_++;
  batchesDone_ = savesInPass_ = 0;
  std::optional<Scores> scores;
  try {
    scores = judgePass(finished);
  } catch (const Error& error) {
    // Bad test data must not cost the pass that has just been trained.
    if (cluster_.isCommon(error)) savePass(finished);
    throw;
  }
  savePass(finished);
  return scores;
}

// The best pass is written before the checkpoint that says so, and without a word, since v1's
// scripts expect the line after a test to name the pass's own folder.
std::optional<Scores> Trainer::judgePass(int finished) {
  owesTest_ = true;
  std::optional<Scores> scores = test({finished, Moment::kTestAfterPass});
  owesTest_ = tester_ && !scores;
  const bool isBest =
      best_ && scores && best_->judge(finished, tester_->machine().program().measures(*scores));
  if (isBest && saves_ && options_.stopping.keepBest) writeCheckpoint(bestFolder(options_.saveDir));
  return scores;
}

void Trainer::savePass(int finished) {
  if (!saves_ || !(isDue(finished, options_.savingPeriod) || isOutOfPatience())) return;
  save(passFolder(options_.saveDir, finished));
  if (cluster_.leads() && options_.saveOnlyOne && finished > 0) {
    const int period = options_.savingPeriod;
    const Path older = passFolder(options_.saveDir, (finished - 1) / period * period);
    LOG(INFO) << "delete dir " << older.string();
    removeFolder(older);
  }
}

void Trainer::startPass() {
  bar_.startPass(fmt::format("pass {}", pass_), options_.numPasses < 0 ? 0 : endPass_ - pass_ - 1,
                 batchesDone_ > 0 ? samplesDone_ : 0);
  source_.startPass(experiment_.random()["order"][pass_]);
  forgetCarriedState(machine_->program().plan.graph);
  if (averageMachine_) forgetCarriedState(averageMachine_->program().plan.graph);
  if (batchesDone_ == 0) return;
  int64_t samples = 0;
  Batch skipped;
  for (int64_t i = 0; i < batchesDone_ && source_.next(skipped); ++i)
    samples += skipped.wholeSize();
  if (samples != samplesDone_) {
    fail(
        "cannot resume inside pass {}: its first {} batches had {} samples, and now have {}. Has "
        "batch_size or {} changed?",
        pass_, batchesDone_, samplesDone_, samples, source_.name());
  }
}

RandomKey Trainer::batchKey() const { return experiment_.random()["batch"][pass_][batchesDone_]; }

// The CPU checks each batch, and before the update, while it can still tell which layer is at
// fault. A GPU runs ahead, and is checked only when it has to be waited for anyway.
void Trainer::trainOnBatch(const Batch& batch) {
  const bool checksEachBatch = !*options_.useGpu;
  machine_->forwardBackward(batch, batchKey());
  bar_.addBatch(batch.size, source_.samplesLeft());
  if (checksEachBatch && !costIsFinite()) {
    failDiverged(fmt::format("in pass {}, batch {}", pass_, batchesDone_ + 1), *machine_, batch,
                 batchKey());
  }
  updater_.update(machine_->gradients(), batch.wholeSize(), pass_);
  ++batchesDone_;
  hasUnsavedWork_ = true;
  if (checksEachBatch || isDue(batchesDone_, options_.logPeriod)) requireFinite();
  if (localSteps_) localSteps_->afterBatch(batchesDone_);

  if (options_.logClipping)
    logClipping(cluster_, experiment_.parameters(), machine_->gradients(),
                experiment_.config().opt_config());
  if (isDue(batchesDone_, options_.showParameterStatsPeriod) && !options_.isBystander()) {
    logParameterStatistics(cluster_, experiment_.parameters(), machine_->gradients());
  }
  if (const auto recent = progress_.afterBatch(batchesDone_); recent && metrics_)
    metrics_->addBatches({pass_, batchesDone_}, recent->samples,
                         machine_->program().measures(*recent));
}

bool Trainer::costIsFinite() {
  const double cost = machine_->takeCost();
  bar_.addCost(cost);
  return std::isfinite(cost);
}

void Trainer::requireFinite() {
  if (const auto found = updater_.divergence()) {
    failDiverged(fmt::format("in pass {}, batch {}", pass_, batchesDone_ - found->batchesAgo),
                 found->what());
  }
  if (!costIsFinite())
    failDiverged(fmt::format("in pass {}, by batch {}", pass_, batchesDone_), "the cost");
}

/// Of every average_test_period batches, the last log_period are scored before they are trained on.
void Trainer::scoreAverageIfDue(const Batch& batch) {
  const int period = options_.averageTestPeriod;
  if (!averageMachine_ || batchesDone_ % period < period - options_.logPeriod) return;
  const AveragedValues averaged(updater_);
  const CommonValues common(localSteps_.get());
  averageMachine_->forward(batch, batchKey());
}

void Trainer::afterBatch() {
  if (averageMachine_ && isDue(batchesDone_, options_.averageTestPeriod)) {
    const Scores scores = averageMachine_->takeScores();
    LOG(INFO) << fmt::format(" Averaged parameter: cost={:g} Eval: {}", scores.meanCost(),
                             averageMachine_->report(scores));
  }
  if (isDue(batchesDone_, options_.testPeriod)) test({pass_, batchesDone_});

  const int64_t savingPeriod = options_.savingPeriodByBatches;
  if (saves_ && savingPeriod > 0 && batchesDone_ > savingPeriod * (savesInPass_ + 1)) {
    test({pass_, batchesDone_});
    updater_.catchUp();
    ++savesInPass_;
    save(passFolder(options_.saveDir, pass_, savesInPass_));
  }
}

std::optional<Scores> Trainer::test(Moment at) {
  if (!tester_) return std::nullopt;
  bar_.say("testing");
  requireFinite();
  const AveragedValues averaged(updater_);
  const CommonValues common(localSteps_.get());
  try {
    const Scores scores = tester_->run();
    if (scores.samples > 0) {
      LOG(INFO) << fmt::format(" Test samples={} cost={:g} Eval: {}", scores.samples,
                               scores.meanCost(), tester_->machine().report(scores));
      if (metrics_)
        metrics_->addTest(at, scores.samples, tester_->machine().program().measures(scores));
      return scores;
    }
    if (best_) {
      throw CommonError(fmt::format("there are no test samples in {} to find the best pass by",
                                    tester_->listName()));
    }
    LOG(WARNING) << "There are no test samples in " << tester_->listName();
  } catch (const Interrupted&) {
    // Only the test is given up. What else is due now still happens, as in an unbroken run, and
    // the next batch stops.
  }
  return std::nullopt;
}

void Trainer::writeCheckpoint(const Path& folder) {
  bar_.say("saving");
  ResumeState state;
  state.set_pass(pass_);
  state.set_batches_done(batchesDone_);
  state.set_saves_in_pass(savesInPass_);
  state.set_run_started(runStarted_);
  state.set_seed(experiment_.seed());
  state.set_provider_random_state(source_.readerState());
  const std::vector<Parcel> readers = cluster_.gatherBytes(source_.readerState());
  for (size_t rank = 1; rank < readers.size(); ++rank)
    state.add_other_ranks_random_states(readers[rank].data(), readers[rank].size());
  progress_.save(state);
  state.set_owes_test(owesTest_ && batchesDone_ == 0);
  if (best_) *state.mutable_best() = best_->state();
  saveCheckpoint(folder, experiment_, updater_, state, localSteps_.get());
}

void Trainer::save(const Path& folder) {
  requireFinite();
  LOG(INFO) << "Saving parameters to " << folder.string();
  writeCheckpoint(folder);
  hasUnsavedWork_ = false;
  if (!cluster_.leads()) return;

  for (const SavedFolder& old : savedFolders(options_.saveDir)) {
    const bool isOvertaken =
        old.moment == SavedFolder::kStopped && old.pass <= pass_ && !equivalent(old.path, folder);
    if (isOvertaken) removeFolder(old.path);
  }
  for (const Path& old : surplusFolders(options_.saveDir, folder, options_.keepLast)) {
    LOG(INFO) << "delete dir " << old.string();
    removeFolder(old);
  }
}

void Trainer::reportBest() const {
  LOG_IF(INFO, isOutOfPatience()) << "Stopping early after pass " << pass_ - 1
                                  << ", by --patience=" << options_.stopping.patience;
  if (!best_->hasBest()) return;
  // A run that was wound back with --start_pass finds the folder as the abandoned passes left it.
  const Path folder = bestFolder(options_.saveDir);
  const std::optional<ResumeState> kept = resumeStateIn(folder);
  const bool isKept =
      kept && kept->best().SerializeAsString() == best_->state().SerializeAsString();
  LOG(INFO) << "The best is " << best_->describe()
            << (isKept ? ". It is in " + folder.string() : "");
  LOG_IF(WARNING, kept && !isKept) << folder.string() << " holds a pass of another run";
}

void Trainer::saveAndExplainStop() {
  progress_.endDots();
  if (saves_ && hasUnsavedWork_) save(stoppedFolder(options_.saveDir, pass_));
  LOG(WARNING) << "Stopped in pass " << pass_ << " after " << batchesDone_
               << " batches. To go on from there, run the same command with --resume";
}

}  // namespace paddle
