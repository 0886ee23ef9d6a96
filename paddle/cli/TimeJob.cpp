#include <glog/logging.h>
#include <unistd.h>

#include "paddle/backend/cpu/Gemm.h"
#include "paddle/cli/Jobs.h"
#include "paddle/cli/ProfileReport.h"
#include "paddle/tensor/Magnitudes.h"
#include "paddle/trainer/Trainer.h"
#include "paddle/trainer/callbacks/DefaultCallbacks.h"

namespace paddle {
namespace {

constexpr int kWarmUpBatches = 10;
constexpr int kDefaultTimedBatches = 100;
constexpr int kMaxProfiledBatches = 200;

template <class Work>
double secondsOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Stopwatch {
 public:
  explicit Stopwatch(const char* name) : name_(name) {}

  template <class Work>
  void time(const Work& work) {
    times_.add(std::array{static_cast<float>(1e3 * secondsOf(work))});
  }

  int count() const { return static_cast<int>(times_.count); }
  double meanSeconds() const { return times_.count > 0 ? times_.mean() / 1e3 : 0; }

  void log() const {
    LOG_IF(INFO, times_.count > 0) << fmt::format(
        "Stat={:<30} TID={:<6} total={:<10.3f} avg={:<10.3f} max={:<10.3f} min={:<10.3f} count={}",
        name_, gettid(), times_.sum, times_.mean(), times_.largest, times_.smallest,
        static_cast<int64_t>(times_.count));
  }

 private:
  const char* name_;
  Magnitudes times_;
};

double peakFlopsOf(int threads) {
  ThreadPool pool(threads);
  const ThreadPool::Scope scope(&pool);
  return cpu::measurePeakFlops();
}

/// Profiles further steps on the batch, apart from the timed ones, since profiling slows a GPU
/// down.
void logProfile(Trainer& trainer, Workers& workers, const Batch& batch, BatchTimes times) {
  std::vector<Profile> profiles;
  profiles.reserve(workers.size());
  for (int i = 0; i < workers.size(); ++i) profiles.emplace_back(workers.device(i));
  GradientMachine& machine = trainer.machine();
  machine.setProfiles(profiles);
  const double parallelBefore = workers.parallelSeconds();
  for (int i = 0; i < times.batches; ++i) {
    times.computing += secondsOf([&] { machine.forwardBackward(batch, RandomKey(i)); });
    times.updating += secondsOf([&] {
      trainer.updater().update(machine.gradients(), batch.wholeSize(), 0);
      machine.takeCost();  // Waits for a GPU.
    });
  }
  machine.setProfiles({});
  if (workers.device().isHost()) {
    times.parallel = workers.parallelSeconds() - parallelBefore;
    times.peakFlops = peakFlopsOf(workers.threads());
  }
  LOG(INFO) << "Profile of " << times.batches << " more batches, as the mean over the replicas:\n\n"
            << reportProfile(times, profiles);
}

}  // namespace

void runTimeJob(Session& session) {
  const Options& options = session.options();
  const int64_t batchSize =
      int64_t{session.config().opt_config().batch_size()} * session.communicator().worldSize();
  checkPredictOutputDir(session);
  Trainer trainer(session, loggingCallbacks());
  DataLoader& loader = *trainer.loader();
  loader.startPass(session.random()["order"][0]);
  Batch batch;
  if (!loader.next(batch) || batch.wholeSize() < batchSize) {
    fail("--job=time needs a full batch of {} samples, but the first from {} has {}", batchSize,
         loader.name(), batch.wholeSize());
  }
  const int timedBatches =
      options.testing.period > 0 ? options.testing.period : kDefaultTimedBatches;

  LOG(INFO) << "Burning time...";
  for (int i = 0; i < kWarmUpBatches; ++i) trainer.trainBatch(batch);
  LOG(INFO) << "Burning time end.";

  trainer.resetBatchCount();
  Stopwatch reading("GetData");
  Stopwatch training("FwdBwd");
  const Batch first = batch;
  for (int i = 0; i < timedBatches; ++i) {
    if (options.diagnostics.feedData) reading.time([&] { loader.next(batch); });
    if (batch.wholeSize() < batchSize) break;
    training.time([&] { trainer.trainBatch(batch); });
  }
  if (const int batches = std::min(training.count(), kMaxProfiledBatches); batches > 0) {
    logProfile(trainer, session.workers(), first,
               {.batches = batches, .reading = batches * reading.meanSeconds()});
  }
  LOG(INFO) << "======= StatSet: [GlobalStatInfo] status ======";
  reading.log();
  training.log();
}

}  // namespace paddle
