#include "paddle/trainer/Trainer.h"

#include <glog/logging.h>

#include "paddle/base/Interrupt.h"
#include "paddle/ops/sequence/CarriedState.h"
#include "paddle/trainer/Divergence.h"
#include "paddle/trainer/ParameterLog.h"
#include "paddle/trainer/watch/ModelTable.h"

namespace paddle {
namespace {

using Moment = MetricsLog::Moment;

constexpr size_t kMostLayersInTable = 20;

std::unique_ptr<Tester> testerFor(Session& session) {
  const Options& options = session.options();
  const bool tests = options.job == Job::kTrain && session.config().has_test_data_config();
  if (!options.predictOutputDir.empty()) {
    if (tests) fail("--predict_output_dir works only with --job=test");
    LOG(WARNING) << "--predict_output_dir has no effect without --job=test";
  }
  return tests ? std::make_unique<Tester>(session, LoaderMode::kTestWhileTraining) : nullptr;
}

std::optional<Saver> saverFor(Session& session) {
  if (session.options().job != Job::kTrain) return std::nullopt;
  return Saver(session);
}

}  // namespace

Trainer::Trainer(Session& session)
    : session_(session),
      options_(session.options()),
      communicator_(session.communicator()),
      saver_(saverFor(session)),
      source_(session.openDataLoader(LoaderMode::kTraining)),
      machine_(session.machineFor(source_, session.machineOptions(Mode::kTrain))),
      tester_(testerFor(session)),
      pass_(session.setStartingValues()),
      updater_(perRankConfig(session.config().opt_config(), communicator_), session.parameters(),
               session.workers(),
               /*storesRates=*/options_.showParameterStatsPeriod > 0),
      progress_(*machine_, options_),
      bar_(options_.progressBar),
      best_(options_.job == Job::kTrain
                ? bestPassFor(options_, tester_ ? &tester_->machine() : nullptr)
                : std::nullopt),
      endPass_(options_.numPasses < 0 ? std::numeric_limits<int>::max()
                                      : int64_t{options_.startPass} + options_.numPasses) {
  const bool hasTables = std::ranges::any_of(session.parameters(), &Parameter::isSparse);
  LOG(INFO) << "trainer mode: " << (hasTables ? "SgdSparseCpuTraining" : "Normal");
  if (const OptimizationConfig& config = session.config().opt_config(); usesLocalSgd(config))
    localSgd_ = std::make_unique<LocalSgd>(communicator_, config, session.parameters(), updater_);
  if (options_.averageTestPeriod > 0 && updater_.averages())
    averageMachine_ = session.machineFor(source_, session.machineOptions(Mode::kTest));
  if (session.start().continuesRun()) resumeFrom(*session.checkpoint());
}

void Trainer::takeOverSaveDir() {
  if (!saver_ || !communicator_.isRoot()) return;
  const bool owesEndOfPassTest = owedTests_ > 0 && batchesDone_ == 0;
  metrics_.emplace(
      options_.saveDir,
      owesEndOfPassTest ? Moment{pass_ - 1, Moment::kEndOfPass} : Moment{pass_, batchesDone_},
      options_.tensorboard);
  const bool isResumed = session_.start().use == StartingPoint::kResume;
  if (isResumed && owedTests_ == 0 && isFinished()) return;
  const bool inheritsBest = best_ && best_->hasBest() && options_.stopping.keepBest;
  saver_->begin(inheritsBest ? std::optional(best_->state()) : std::nullopt,
                !isResumed && metrics_->dropsRecords());
}

void Trainer::train() {
  for (const std::string& line : modelTable(session_.config().model_config(), session_.parameters(),
                                            source_.slots(), kMostLayersInTable))
    LOG(INFO) << line;
  LOG_IF(INFO, options_.resume && pass_ >= endPass_) << "All passes are done already";
  const GracefulStop gracefulStop;
  takeOverSaveDir();
  try {
    if (owedTests_ > 0 && batchesDone_ == 0) judgePass(pass_ - 1);
    while (!isFinished()) trainOnePass();
    communicator_.runOnAllRanks(throwIfInterrupted);
    if (best_ && communicator_.isRoot()) reportBest();
  } catch (const Interrupted&) {
    saveAndExplainStop();
    throw;
  } catch (const Error&) {
    progress_.endDots();
    if (saver_ && !hasTrained_) saver_->abandon();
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
  if (localSgd_) localSgd_->afterPass(batchesDone_);
  if (averageMachine_) takeAverageScores();
  PassResult result{.training = progress_.afterPass(pass_, batchesDone_)};
  if (metrics_) {
    metrics_->addPass(pass_, batchesDone_, result.training.samples,
                      machine_->program().metrics(result.training));
  }
  result.test = finishPass();
  return result;
}

std::optional<EvalResults> Trainer::finishPass() {
  const int finished = pass_++;
  batchesDone_ = savesInPass_ = 0;
  std::optional<EvalResults> scores;
  try {
    scores = judgePass(finished);
  } catch (const Error& error) {
    // Bad test data must not cost the pass that has just been trained.
    if (saver_ && communicator_.isCollective(error)) save(passFolder(options_.saveDir, finished));
    throw;
  }
  savePass(finished);
  return scores;
}

// The best pass is written before the checkpoint that says so, and without a word, since v1's
// scripts expect the line after a test to name the pass's own folder.
std::optional<EvalResults> Trainer::judgePass(int finished) {
  owedTests_ = 0;
  std::optional<EvalResults> scores = test({finished, Moment::kTestAfterPass});
  const bool isBest =
      best_ && scores && best_->judge(finished, tester_->machine().program().metrics(*scores));
  if (isBest && saver_ && options_.stopping.keepBest) writeCheckpoint(bestFolder(options_.saveDir));
  return scores;
}

void Trainer::savePass(int finished) {
  if (saver_ && (isDue(finished, options_.savingPeriod) || isFinished()))
    save(passFolder(options_.saveDir, finished));
}

void Trainer::startPass() {
  bar_.startPass(fmt::format("pass {}", pass_), options_.numPasses < 0 ? 0 : endPass_ - pass_ - 1,
                 samplesDone());
  source_.startPass(session_.random()["order"][pass_]);
  resetCarriedState(machine_->program().plan.graph);
  if (averageMachine_) resetCarriedState(averageMachine_->program().plan.graph);
  if (batchesDone_ > 0) resumeInsidePass();
}

RandomKey Trainer::batchKey() const { return session_.random()["batch"][pass_][batchesDone_]; }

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
  hasTrained_ = hasUnsavedWork_ = true;
  if (checksEachBatch || isDue(batchesDone_, options_.logPeriod)) requireFinite();
  if (localSgd_) localSgd_->afterBatch(batchesDone_);

  if (options_.logClipping)
    logClipping(communicator_, session_.parameters(), machine_->gradients(),
                session_.config().opt_config());
  if (isDue(batchesDone_, options_.showParameterStatsPeriod))
    logParameterStatistics(communicator_, session_.parameters(), machine_->gradients());
  if (const auto recent = progress_.afterBatch(batchesDone_); recent && metrics_)
    metrics_->addBatches({pass_, batchesDone_}, recent->samples,
                         machine_->program().metrics(*recent));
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
  const CenterValues common(localSgd_.get());
  averageMachine_->forward(batch, batchKey());
}

EvalResults Trainer::takeAverageScores() {
  averageScores_ += averageMachine_->takeResults();
  return std::exchange(averageScores_, {});
}

void Trainer::afterBatch() {
  if (averageMachine_ && isDue(batchesDone_, options_.averageTestPeriod)) {
    const EvalResults scores = takeAverageScores();
    LOG(INFO) << fmt::format(" Averaged parameter: cost={:g} Eval: {}", scores.meanCost(),
                             averageMachine_->report(scores));
  }
  if (isDue(batchesDone_, options_.testPeriod)) test({pass_, batchesDone_});

  const int64_t savingPeriod = options_.savingPeriodByBatches;
  if (saver_ && savingPeriod > 0 && batchesDone_ > savingPeriod * (savesInPass_ + 1)) {
    test({pass_, batchesDone_});
    updater_.catchUp();
    ++savesInPass_;
    save(passFolder(options_.saveDir, pass_, savesInPass_));
  }
}

std::optional<EvalResults> Trainer::test(Moment at) {
  if (!tester_) return std::nullopt;
  bar_.say("testing");
  requireFinite();
  const AveragedValues averaged(updater_);
  const CenterValues common(localSgd_.get());
  ++owedTests_;
  try {
    const EvalResults scores = tester_->run();
    if (scores.samples > 0 || !best_) --owedTests_;
    if (scores.samples > 0) {
      LOG(INFO) << fmt::format(" Test samples={} cost={:g} Eval: {}", scores.samples,
                               scores.meanCost(), tester_->machine().report(scores));
      if (metrics_)
        metrics_->addTest(at, scores.samples, tester_->machine().program().metrics(scores));
      return scores;
    }
    if (best_) {
      throw CollectiveError(fmt::format("there are no test samples in {} to find the best pass by",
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
  saver_->save(folder, updater_, snapshot(), localSgd_.get());
}

void Trainer::save(const Path& folder) {
  requireFinite();
  LOG(INFO) << "Saving parameters to " << folder.string();
  writeCheckpoint(folder);
  hasUnsavedWork_ = false;
}

void Trainer::reportBest() const {
  LOG_IF(INFO, isOutOfPatience()) << "Stopping early after pass " << pass_ - 1
                                  << ", by --patience=" << options_.stopping.patience;
  if (!best_->hasBest()) return;
  const Path folder = bestFolder(options_.saveDir);
  const bool isKept = options_.stopping.keepBest && exists(folder);
  LOG(INFO) << "The best is " << best_->describe()
            << (isKept ? ". It is in " + folder.string() : "");
}

void Trainer::saveAndExplainStop() {
  progress_.endDots();
  if (saver_ && hasUnsavedWork_) save(stoppedFolder(options_.saveDir, pass_));
  LOG(WARNING) << "Stopped in pass " << pass_ << " after " << batchesDone_
               << " batches. To go on from there, run the same command with --resume";
}

}  // namespace paddle
