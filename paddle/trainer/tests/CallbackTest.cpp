#include "paddle/trainer/tests/TrainerTest.h"

namespace paddle {
namespace {

using testing::ElementsAre;

/// Records events with the trainer's position, and stops training after the first pass.
struct EventRecorder : Callback {
  explicit EventRecorder(std::vector<std::string>& destination) : events(destination) {}

  void record(const Trainer& trainer, std::string_view name) {
    events.push_back(fmt::format("{} {}:{}", name, trainer.pass(), trainer.batch()));
  }
  void onTrainStart(Trainer& trainer) override { record(trainer, "start"); }
  void onPassStart(Trainer& trainer) override { record(trainer, "pass"); }
  void onBatchEnd(Trainer& trainer, const BatchEnd& end) override {
    if (end.logPeriod) record(trainer, fmt::format("log({})", end.logPeriod->results.samples));
  }
  void onPassEnd(Trainer& trainer, const PassEnd& end) override {
    record(trainer, fmt::format("passEnd({})", end.metrics.results.samples));
  }
  void onTestEnd(Trainer& trainer, const TestEnd& end) override {
    record(trainer, end.endsPass ? "passTest" : "test");
  }
  void onSaveStart(Trainer& trainer) override { record(trainer, "save"); }
  void onTrainEnd(Trainer& trainer) override { record(trainer, "end"); }
  bool shouldStop(const Trainer& trainer) const override { return trainer.pass() == 1; }

  std::vector<std::string>& events;
};

using TrainerCallbacks = TrainerTest;

TEST_F(TrainerCallbacks, SeeLogsTestsAndSavesInV1sOrderAndCanStopTraining) {
  Options options = optionsFor("dense_config.py");  // 30 batches of 20.
  options.logging.period = options.testing.period = 14;
  options.saving.periodByBatches = 20;
  Session session(options);
  std::vector<std::string> events;
  Callbacks callbacks = defaultCallbacks(session);
  callbacks.insert(callbacks.begin(), std::make_unique<EventRecorder>(events));
  Trainer(session, std::move(callbacks)).fit();

  EXPECT_THAT(events, ElementsAre("start 0:0", "pass 0:0", "log(280) 0:14", "test 0:14",
                                  "test 0:21", "save 0:21", "log(280) 0:28", "test 0:28",
                                  "passEnd(600) 1:0", "passTest 1:0", "save 1:0", "end 1:0"));
}

}  // namespace
}  // namespace paddle
