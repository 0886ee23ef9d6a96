#include "paddle/trainer/Trainer.h"

#include <glog/logging.h>

#include <cmath>
#include <numeric>

#include "paddle/base/Interrupt.h"
#include "paddle/ops/sequence/CarriedState.h"
#include "paddle/trainer/Continuation.h"
#include "paddle/trainer/Divergence.h"

namespace paddle {
namespace {

/// Warns of the first layer for which micro-batches change more than the rounding.
void warnOfBatchStatistics(const TrainerConfig& config) {
  if (config.opt_config().micro_batch_size() == 0) return;
  for (const LayerConfig& layer : config.model_config().layers()) {
    const bool normalizes = layer.type().ends_with("batch_norm") && !layer.use_global_stats();
    if (!normalizes && layer.type() != "multibox_loss") continue;
    LOG(WARNING) << "Under micro_batch_size, layer '" << layer.name()
                 << "' normalizes each part of a batch by itself, so the result differs from that "
                    "of whole batches";
    return;
  }
}

}  // namespace

Trainer::Trainer(Session& session, Callbacks callbacks)
    : session_(session),
      callbacks_(std::move(callbacks)),
      loader_(session.openDataLoader(LoaderMode::kTraining)),
      ownMachine_(session.machineFor(*loader_, session.machineOptions(Mode::kTrain))),
      machine_(ownMachine_.get()) {
  notify(&Callback::setup);
  session.initializeParameters();
  makeUpdater();
  if (session.start().continuesRun()) loadState(*session.checkpoint());
  if (session.start().use == StartingPoint::kContinueFrom) {
    Continuation(*session.checkpoint(), session.config()).resume(*updater_, session.parameters());
    if (localSgd_) localSgd_->resumeCenter();
  }
}

Trainer::Trainer(Session& session, Callbacks callbacks, CallerOwnsModel)
    : session_(session), callbacks_(std::move(callbacks)) {
  if (session.config().has_data_config())
    loader_.emplace(session.openDataLoader(LoaderMode::kTraining));
  notify(&Callback::setup);
  makeUpdater();
  if (session.start().use == StartingPoint::kResume) loadState(*session.checkpoint());
}

void Trainer::makeUpdater() {
  const OptimizationConfig& config = session_.config().opt_config();
  Parameters& parameters = session_.parameters();
  updater_.emplace(perRankConfig(config, session_.communicator()), parameters, session_.workers(),
                   /*storesRates=*/options().logging.parameterStatsPeriod > 0);
  updater_->setSumOverRanks([communicator = session_.communicator()](double own) {
    const std::vector<double> all = communicator.allGather(own);
    return std::accumulate(all.begin(), all.end(), 0.0);
  });
  const bool hasSparse = std::ranges::any_of(parameters, &Parameter::isSparse);
  // Without callbacks, all logging is the caller's.
  LOG_IF(INFO, !callbacks_.empty())
      << "trainer mode: " << (hasSparse ? "SgdSparseCpuTraining" : "Normal");
  warnOfBatchStatistics(session_.config());
  if (usesLocalSgd(config))
    localSgd_ = std::make_unique<LocalSgd>(session_.communicator(), config, parameters, *updater_);
}

void Trainer::fit() {
  const GracefulStop gracefulStop;
  try {
    start();
    while (!isFinished()) trainOnePass();
    session_.communicator().runOnAllRanks(throwIfInterrupted);
    finish();
  } catch (const Interrupted&) {
    notify(&Callback::onInterrupt);
    throw;
  } catch (const Error& error) {
    reportError(error);
    throw;
  }
}

void Trainer::trainOnePass() {
  startPass();
  for (Batch batch; nextBatch(batch);) trainBatch(batch);
  if (batch_ == 0) fail("there are no training samples in {}", loader_->name());
  finishPass();
}

void Trainer::start() {
  notify(&Callback::onTrainStart);
  if (isResumed_ && !isSkipping()) notify(&Callback::onResume);
}

void Trainer::startPass() {
  isInPass_ = true;
  resetCarriedState(machine_->program().plan.graph);
  notify(&Callback::onPassStart);
}

bool Trainer::nextBatch(Batch& batch) {
  if (!std::exchange(isReading_, true)) {
    loader_->setPass(pass_);
    loader_->startPass(session_.random()["order"][pass_]);
  }
  return loader_->next(batch);
}

void Trainer::trainBatch(const Batch& batch) {
  if (isSkipping()) return skipBatch(batch);
  forwardBackward(batch);
  update(batch);
}

void Trainer::forwardBackward(const Batch& batch) {
  notify(&Callback::onBatchStart, batch);
  machine_->forwardBackward(batch, batchKey());
}

// Each batch's cost is checked before the update, while the layer at fault can still be found and
// the model is intact. The command lets a GPU run ahead, and checks only where the log has to wait
// for it anyway, since it has checkpoints. A caller's model may be its only copy.
void Trainer::update(const Batch& batch) {
  const bool checksEachBatch = !*options().compute.useGpu || !ownMachine_;
  if (checksEachBatch && !collectCost()) {
    failDiverged(fmt::format("in pass {}, batch {}", pass_, batch_ + 1), *machine_, batch,
                 batchKey());
  }
  updater_->update(machine_->gradients(), batch.wholeSize(), pass_);
  ++batch_;
  ++steps_;

  const bool endsLogPeriod = isDue(batch_, options().logging.period);
  BatchEnd end{batch};
  if (checksEachBatch || endsLogPeriod) {
    requireFinite();
    end.cost = std::exchange(unreportedCost_, 0);
  }
  if (localSgd_) localSgd_->afterBatch(batch_);
  EvalResults period;
  if (endsLogPeriod) {
    period = takePeriodResults();
    passResults_ += period;
    end.logPeriod.emplace(Metrics{period, *machine_});
  }
  notify(&Callback::onBatchEnd, end);
}

void Trainer::finishPass() {
  if (isSkipping()) finishSkipping();  // Fails, since the pass has become shorter.
  requireFinite();
  updater_->finishPass();
  if (localSgd_) localSgd_->afterPass(batch_);
  passResults_ += takePeriodResults();

  const EvalResults results = std::exchange(passResults_, {});
  const PassEnd end{
      .pass = pass_++, .batches = std::exchange(batch_, 0), .metrics = {results, *machine_}};
  isInPass_ = isReading_ = false;
  unreportedCost_ = 0;
  resumedSamples_ = 0;
  notify(&Callback::onPassEnd, end);
}

void Trainer::finish() { notify(&Callback::onTrainEnd); }

EvalResults Trainer::test(Tester& tester) {
  notify(&Callback::onTestStart);
  requireFinite();
  const AveragedValues averaged(*updater_);
  const CenterValues center(localSgd());
  return tester.run();
}

void Trainer::reportTest(const TestEnd& end) { notify(&Callback::onTestEnd, end); }

void Trainer::reportError(const Error& error) { notify(&Callback::onError, error); }

void Trainer::setMachine(GradientMachine& machine) {
  if (machine_ && machine_ != &machine) periodResults_ += machine_->takeResults();
  machine_ = &machine;
}

bool Trainer::isFinished() const {
  const auto shouldStop = [&](const auto& callback) { return callback->shouldStop(*this); };
  return pass_ >= endPass_ || std::ranges::any_of(callbacks_, shouldStop);
}

void Trainer::requireFinite() {
  if (const auto found = updater_->divergence()) {
    failDiverged(fmt::format("in pass {}, batch {}", pass_, batch_ - found->batchesAgo),
                 found->what());
  }
  if (!collectCost())
    failDiverged(fmt::format("in pass {}, by batch {}", pass_, batch_), "the cost");
}

bool Trainer::collectCost() {
  const double cost = machine_->takeCost();
  unreportedCost_ += cost;
  return std::isfinite(cost);
}

EvalResults Trainer::takePeriodResults() {
  periodResults_ += machine_->takeResults();
  return std::exchange(periodResults_, {});
}

}  // namespace paddle
