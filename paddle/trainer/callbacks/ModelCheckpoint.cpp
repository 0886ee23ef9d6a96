#include "paddle/trainer/callbacks/ModelCheckpoint.h"

#include <glog/logging.h>

#include "paddle/trainer/Trainer.h"

namespace paddle {

void ModelCheckpoint::lockSaveDir(Session& session) {
  if (!writer_) writer_.emplace(session);
}

void ModelCheckpoint::setup(Trainer& trainer) {
  // A checkpoint of v1 has no resume file. If it is from inside a pass, that pass is trained again
  // from its start, and must not save over the checkpoint.
  const Checkpoint* checkpoint = trainer.session().checkpoint();
  if (trainer.session().start().continuesRun() && checkpoint && !checkpoint->state())
    savesInPass_ = PassFolder::parse(checkpoint->path()).value_or(PassFolder{}).save;
}

void ModelCheckpoint::onTrainStart(Trainer& trainer) {
  Session& session = trainer.session();
  lockSaveDir(session);
  if (!session.communicator().isRoot()) return;
  const bool isResumed = session.start().use == StartingPoint::kResume;
  if (isResumed && !test_.hasPendingTest() && trainer.isFinished()) return;
  const bool keepsBest = earlyStopping_ && trainer.options().stopping.keepBest;
  writer_->archiveEarlierRuns(keepsBest ? earlyStopping_->best() : std::nullopt,
                              !isResumed && metrics_.dropsRecords());
  hasArchived_ = true;
}

// As in v1, the save follows the first batch beyond each multiple of the period.
void ModelCheckpoint::onBatchEnd(Trainer& trainer, const BatchEnd& /*end*/) {
  if (writer_) writer_->publishBestIfDue();
  const Options::Saving& options = trainer.options().saving;
  const int64_t period = options.periodByBatches;
  if (period == 0 || trainer.batch() <= period * (savesInPass_ + 1)) return;
  test_.run(trainer);
  trainer.updater().catchUp();
  ++savesInPass_;
  save(trainer, passFolder(options.dir, trainer.pass(), savesInPass_));
}

void ModelCheckpoint::onTestStart(Trainer& trainer) {
  isTestingUnsavedPass_ = trainer.batch() == 0 && hasUnsavedSteps(trainer);
}

// The best pass is written before the pass's own checkpoint, which records it as the best. Nothing
// is logged, since v1's scripts expect the line after a test to name the pass's own folder.
void ModelCheckpoint::onTestEnd(Trainer& trainer, const TestEnd& end) {
  const Options& options = trainer.options();
  if (!end.endsPass || !options.stopping.keepBest || !earlyStopping_->hasImproved()) return;
  const bool savesPass = isDue(trainer.pass() - 1, options.saving.period) || trainer.isFinished();
  writer_->writeBest(trainer.updater(), trainer.saveState(), trainer.localSgd(), !savesPass);
}

void ModelCheckpoint::onPassEnd(Trainer& trainer, const PassEnd& end) {
  isTestingUnsavedPass_ = false;
  savesInPass_ = 0;
  if (isDue(end.pass, trainer.options().saving.period) || trainer.isFinished())
    saveFinishedPass(trainer);
}

// A caller that steps the loop may end it after any pass.
void ModelCheckpoint::onTrainEnd(Trainer& trainer) {
  if (trainer.batch() == 0 && hasUnsavedSteps(trainer)) saveFinishedPass(trainer);
  if (writer_) writer_->publishBest();
}

void ModelCheckpoint::onInterrupt(Trainer& trainer) {
  if (writer_) writer_->publishBest();
  if (hasUnsavedSteps(trainer))
    save(trainer, stoppedFolder(trainer.options().saving.dir, trainer.pass()));
  LOG(WARNING) << "Stopped in pass " << trainer.pass() << " after " << trainer.batch()
               << " batches. To go on from there, run the same command with --resume";
}

void ModelCheckpoint::onError(Trainer& trainer, const Error& error) {
  if (writer_) writer_->publishBest();
  if (std::exchange(isTestingUnsavedPass_, false)) {
    // Bad test data must not cost the pass that has just been trained. Saving takes all ranks.
    savesInPass_ = 0;
    if (trainer.session().communicator().isCollective(error)) saveFinishedPass(trainer);
  }
  if (hasArchived_ && trainer.steps() == 0) writer_->restoreEarlierRuns();
}

void ModelCheckpoint::saveState(Trainer& trainer, ResumeState& state, RankState& /*rank*/) {
  state.set_saves_in_pass(trainer.batch() > 0 ? savesInPass_ : 0);
}

void ModelCheckpoint::loadState(const ResumeState& state, const RankState& /*rank*/) {
  savesInPass_ = state.saves_in_pass();
}

bool ModelCheckpoint::hasUnsavedSteps(const Trainer& trainer) const {
  return trainer.steps() > savedSteps_;
}

void ModelCheckpoint::saveFinishedPass(Trainer& trainer) {
  save(trainer, passFolder(trainer.options().saving.dir, trainer.pass() - 1));
}

void ModelCheckpoint::save(Trainer& trainer, const Path& folder) {
  trainer.requireFinite();
  LOG(INFO) << "Saving parameters to " << folder.string();
  writer_->write(folder, trainer.updater(), trainer.saveState(), trainer.localSgd());
  savedSteps_ = trainer.steps();
}

}  // namespace paddle
