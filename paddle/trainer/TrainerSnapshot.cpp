// The part of Trainer that saves and resumes its state.

#include <glog/logging.h>

#include "paddle/checkpoint/ResumeFile.h"
#include "paddle/ops/sequence/CarriedState.h"
#include "paddle/trainer/Trainer.h"

namespace paddle {
namespace {

using SavedCarriers = google::protobuf::RepeatedPtrField<CarriedRows>;

constexpr const char* kAsInV1 =
    ", so momentum, adaptive rates, averaging and the schedule start afresh, as in v1";

void saveCarriedState(const GradientMachine& machine, SavedCarriers& saved) {
  for (const CarriedState* op : carriedStates(machine.program().plan.graph)) {
    const CarriedState::Snapshot snapshot = op->snapshot();
    CarriedRows& rows = *saved.Add();
    rows.set_rows(snapshot.rows);
    rows.mutable_values()->Add(snapshot.values.begin(), snapshot.values.end());
  }
}

/// Returns whether the machine has as many such ops as were saved.
bool resumeCarriedState(const GradientMachine& machine, const SavedCarriers& saved) {
  const std::vector<const CarriedState*> ops = carriedStates(machine.program().plan.graph);
  if (std::ssize(ops) != saved.size()) return false;
  for (int i = 0; i < saved.size(); ++i)
    ops[i]->resume({saved[i].rows(), {saved[i].values().begin(), saved[i].values().end()}});
  return true;
}

[[noreturn]] void failInsidePass(const Checkpoint& checkpoint, const std::string& change) {
  fail(
      "cannot resume inside pass {0}: {1}. To go on from the parameters alone, give "
      "--init_model_path={2} --start_pass={0} in place of --resume",
      checkpoint.state()->pass(), change, checkpoint.path().string());
}

}  // namespace

ResumeState Trainer::snapshot() {
  ResumeState state;
  state.set_pass(pass_);
  state.set_batches_done(batchesDone_);
  state.set_saves_in_pass(savesInPass_);
  state.set_owed_tests(owedTests_);
  progress_.save(state);
  if (best_) *state.mutable_best() = best_->state();

  RankState own;
  own.set_provider_random_state(source_.readerState());
  if (tester_) own.set_test_random_state(tester_->source().readerState());
  if (batchesDone_ > 0) {
    own.set_data_fingerprint(source_.fingerprint());
    saveCarriedState(*machine_, *own.mutable_carried());
  }
  if (batchesDone_ > 0 && averageMachine_) {
    averageScores_ = takeAverageScores();
    *state.mutable_average_scores() = packScores(averageScores_);
    saveCarriedState(*averageMachine_, *own.mutable_carried_by_average());
  }
  for (const MessageBuffer& rank : communicator_.gatherBytes(own.SerializeAsString()))
    CHECK(state.add_ranks()->ParseFromArray(rank.data(), static_cast<int>(rank.size())));
  return state;
}

void Trainer::resumeFrom(const Checkpoint& checkpoint) {
  if (!checkpoint.state()) {
    LOG(WARNING) << checkpoint.path().string() << " has no " << kResumeFile << kAsInV1;
    // Its pass is trained again from the start, and must not save over it.
    savesInPass_ = PassFolder::parse(checkpoint.path()).value_or(PassFolder{}).save;
    return;
  }
  File file = File::open(checkpoint.path() / kResumeFile);
  const ResumeState state = readResumeHeader(file);
  verifyResumeArrays(file, state);
  const bool hasSameRanks = state.ranks_size() == communicator_.worldSize();
  if (state.batches_done() > 0 && !hasSameRanks) {
    failInsidePass(checkpoint, fmt::format("it was begun by {} MPI ranks, and now there are {}",
                                           state.ranks_size(), communicator_.worldSize()));
  }
  if (state.batches_done() > 0 && state.seed() != session_.seed()) {
    failInsidePass(checkpoint,
                   fmt::format("it was begun with --seed={}", static_cast<int32_t>(state.seed())));
  }
  if (!updater_.resume(state.updater(), file)) {
    LOG(WARNING) << file.path().string() << " was saved for other parameters or another optimizer"
                 << kAsInV1;
  } else if (localSgd_) {
    localSgd_->resumeCenter();
    if (state.has_local_steps() && hasSameRanks) localSgd_->resumeRank(file);
  }

  batchesDone_ = state.batches_done();
  savesInPass_ = state.saves_in_pass();
  owedTests_ = state.owed_tests();
  progress_.resume(state);
  if (averageMachine_) averageScores_ = unpackScores(state.average_scores());
  if (best_) best_->resume(state.best());
  const RankState& own = state.ranks(hasSameRanks ? communicator_.rank() : 0);
  source_.setReaderState(own.provider_random_state());
  if (tester_) tester_->source().setReaderState(own.test_random_state());
}

/// Those of the pass that is starting, which were trained on before the run was resumed.
int64_t Trainer::samplesDone() const {
  if (batchesDone_ == 0) return 0;
  const ResumeState& state = *session_.continuedState();
  return state.logged_scores().samples() + state.recent_scores().samples();
}

/// Reads the batches that are done again, and makes sure that they are the same.
void Trainer::resumeInsidePass() {
  const Checkpoint& checkpoint = *session_.checkpoint();
  const RankState& own = session_.continuedState()->ranks(communicator_.rank());
  int64_t samples = 0;
  Batch skipped;
  for (int64_t i = 0; i < batchesDone_ && source_.next(skipped); ++i)
    samples += skipped.wholeSize();

  communicator_.runOnAllRanks([&] {
    if (samples != samplesDone()) {
      failInsidePass(checkpoint, fmt::format("its first {} batches had {} samples, and now have "
                                             "{}, so batch_size or {} has changed",
                                             batchesDone_, samplesDone(), samples, source_.name()));
    }
    if (checkpoint.isVersion1()) return;
    if (own.data_fingerprint() != source_.fingerprint()) {
      failInsidePass(checkpoint, fmt::format("the samples of {}, or their order, have changed",
                                             source_.name()));
    }
    if (!resumeCarriedState(*machine_, own.carried()))
      failInsidePass(checkpoint, "--prev_batch_state has changed");
    if (averageMachine_) resumeCarriedState(*averageMachine_, own.carried_by_average());
  });
  for (int tests = std::exchange(owedTests_, 0); tests > 0; --tests) test({pass_, batchesDone_});
}

}  // namespace paddle
