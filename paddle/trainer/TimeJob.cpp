#include <glog/logging.h>
#include <unistd.h>

#include "paddle/math/Magnitudes.h"
#include "paddle/trainer/Jobs.h"
#include "paddle/trainer/Trainer.h"

namespace paddle {
namespace {

constexpr int kWarmUpBatches = 10;

class Stopwatch {
 public:
  explicit Stopwatch(const char* name) : name_(name) {}

  template <class Work>
  void time(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<float, std::milli> took = std::chrono::steady_clock::now() - start;
    times_.add(std::array{took.count()});
  }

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

}  // namespace

void runTimeJob(Experiment& experiment) {
  const Options& options = experiment.options();
  const int batchSize = experiment.config().opt_config().batch_size();
  Trainer trainer(experiment);
  Source& source = trainer.source();
  source.startPass(experiment.random()["order"][0]);
  Batch batch;
  if (!source.next(batch) || batch.size < batchSize) {
    fail("--job=time needs a full batch of {} samples, but the first from {} has {}", batchSize,
         source.name(), batch.size);
  }
  LOG_IF(WARNING, options.testPeriod == 0)
      << "Nothing will be timed: --test_period gives the number of batches";

  LOG(INFO) << "Burning time...";
  for (int i = 0; i < kWarmUpBatches; ++i) trainer.trainOnBatch(batch);
  LOG(INFO) << "Burning time end.";

  trainer.restartBatchCount();
  Stopwatch reading("GetData");
  Stopwatch training("FwdBwd");
  for (int i = 0; i < options.testPeriod; ++i) {
    if (options.feedData) reading.time([&] { source.next(batch); });
    if (batch.size < batchSize) break;
    training.time([&] { trainer.trainOnBatch(batch); });
  }
  LOG(INFO) << "======= StatSet: [GlobalStatInfo] status ======";
  reading.log();
  training.log();
}

}  // namespace paddle
