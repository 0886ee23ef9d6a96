// The part of Trainer that saves its state and resumes from it.

#include "paddle/trainer/TrainerState.h"

#include <glog/logging.h>

#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/checkpoint/ResumeFile.h"
#include "paddle/ops/sequence/CarriedState.h"
#include "paddle/trainer/Trainer.h"

namespace paddle {
namespace {

constexpr const char* kAsInV1 =
    ", so momentum, adaptive rates, averaging and the schedule start afresh, as in v1";

[[noreturn]] void failInsidePass(const Checkpoint& checkpoint, const std::string& change) {
  fail(
      "cannot resume inside pass {0}: {1}. To go on from the parameters alone, give "
      "--init_model_path={2} --start_pass={0} in place of --resume",
      checkpoint.state()->pass(), change, checkpoint.path().string());
}

}  // namespace

SavedEvalResults toProto(const EvalResults& results) {
  SavedEvalResults saved;
  saved.set_cost(results.cost);
  saved.set_samples(results.samples);
  for (const MetricState& state : results.metricStates) {
    SavedEvalResults::MetricState& message = *saved.add_tallies();
    const std::vector<double> records = state.records();
    message.mutable_sums()->Add(state.sums().begin(), state.sums().end());
    message.mutable_records()->Add(records.begin(), records.end());
  }
  return saved;
}

EvalResults fromProto(const SavedEvalResults& saved) {
  EvalResults results{.cost = saved.cost(), .samples = saved.samples()};
  const auto spanOf = [](const auto& numbers) { return std::span(numbers.data(), numbers.size()); };
  for (const SavedEvalResults::MetricState& state : saved.tallies())
    results.metricStates.emplace_back(spanOf(state.sums()), spanOf(state.records()));
  return results;
}

void saveCarriedState(const GradientMachine& machine, SavedCarriedState& saved) {
  for (const CarriedState* op : carriedStates(machine.program().plan.graph)) {
    const CarriedState::Snapshot snapshot = op->snapshot();
    CarriedRows& rows = *saved.Add();
    rows.set_rows(snapshot.rows);
    rows.mutable_values()->Add(snapshot.values.begin(), snapshot.values.end());
  }
}

bool loadCarriedState(const GradientMachine& machine, const SavedCarriedState& saved) {
  const std::vector<const CarriedState*> ops = carriedStates(machine.program().plan.graph);
  if (std::ssize(ops) != saved.size()) return false;
  for (int i = 0; i < saved.size(); ++i)
    ops[i]->resume({saved[i].rows(), {saved[i].values().begin(), saved[i].values().end()}});
  return true;
}

ResumeState Trainer::saveState() {
  notify(&Callback::onSaveStart);
  ResumeState state;
  state.set_pass(pass_);
  state.set_batches_done(batch_);
  periodResults_ = takePeriodResults();
  *state.mutable_logged_scores() = toProto(passResults_);
  *state.mutable_recent_scores() = toProto(periodResults_);

  RankState own;
  if (loader_) own.set_provider_random_state(loader_->readerState());
  if (batch_ > 0) {
    if (isReading_) own.set_data_fingerprint(loader_->fingerprint());
    saveCarriedState(*machine_, *own.mutable_carried());
  }
  for (const auto& callback : callbacks_) callback->saveState(*this, state, own);
  for (const MessageBuffer& rank : session_.communicator().gatherBytes(own.SerializeAsString()))
    CHECK(state.add_ranks()->ParseFromArray(rank.data(), static_cast<int>(rank.size())));
  return state;
}

void Trainer::loadState(const Checkpoint& checkpoint) {
  if (!checkpoint.state()) {
    LOG(WARNING) << checkpoint.path().string() << " has no " << kResumeFile << kAsInV1;
    return;
  }
  const Communicator communicator = session_.communicator();
  File file = File::open(checkpoint.path() / kResumeFile);
  const ResumeState state = readResumeHeader(file);
  verifyResumeArrays(file, state);
  const bool hasSameRanks = state.ranks_size() == communicator.worldSize();
  if (state.batches_done() > 0 && !hasSameRanks) {
    failInsidePass(checkpoint, fmt::format("it was begun by {} MPI ranks, and now there are {}",
                                           state.ranks_size(), communicator.worldSize()));
  }
  if (state.batches_done() > 0 && state.seed() != session_.seed()) {
    failInsidePass(checkpoint,
                   fmt::format("it was begun with --seed={}", static_cast<int32_t>(state.seed())));
  }
  if (!updater_->resume(state.updater(), file)) {
    LOG(WARNING) << file.path().string() << " was saved for other parameters or another optimizer"
                 << kAsInV1;
  } else if (localSgd_) {
    localSgd_->resumeCenter();
    if (state.has_local_steps() && hasSameRanks) localSgd_->resumeRank(file);
  }

  isResumed_ = true;
  batch_ = batchesToSkip_ = state.batches_done();
  passResults_ = fromProto(state.logged_scores());
  periodResults_ = fromProto(state.recent_scores());
  resumedSamples_ = passResults_.samples + periodResults_.samples;
  const RankState& own = state.ranks(hasSameRanks ? communicator.rank() : 0);
  if (loader_) loader_->setReaderState(own.provider_random_state());
  for (const auto& callback : callbacks_) callback->loadState(state, own);
}

void Trainer::skipBatch(const Batch& batch) {
  skippedSamples_ += batch.wholeSize();
  if (--batchesToSkip_ == 0) finishSkipping();
}

/// Checks that the skipped batches are those that the checkpoint was trained on.
void Trainer::finishSkipping() {
  const Checkpoint& checkpoint = *session_.checkpoint();
  const RankState& own = checkpoint.state()->ranks(session_.communicator().rank());
  const std::string data = isReading_ ? loader_->name() : "the data";
  session_.communicator().runOnAllRanks([&] {
    if (skippedSamples_ != resumedSamples_) {
      failInsidePass(checkpoint, fmt::format("its first {} batches had {} samples, and now have "
                                             "{}, so batch_size or {} has changed",
                                             batch_, resumedSamples_, skippedSamples_, data));
    }
    if (checkpoint.isVersion1()) return;
    if (isReading_ && own.data_fingerprint() != loader_->fingerprint()) {
      failInsidePass(checkpoint,
                     fmt::format("the samples of {}, or their order, have changed", data));
    }
    if (!loadCarriedState(*machine_, own.carried()))
      failInsidePass(checkpoint, "--prev_batch_state has changed");
  });
  batchesToSkip_ = 0;
  notify(&Callback::onResume);
}

}  // namespace paddle
