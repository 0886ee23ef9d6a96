#pragma once

#include <memory>
#include <optional>

#include "paddle/base/Error.h"
#include "paddle/machine/GradientMachine.h"
#include "paddle/proto/ResumeState.pb.h"

namespace paddle {

class Trainer;

/// The cost and evaluator state of some batches, with the machine whose evaluators can read it.
struct Metrics {
  const EvalResults& results;
  const GradientMachine& machine;

  /// The mean cost, and then the evaluators' values.
  MetricValues values() const { return machine.program().metrics(results); }
  /// What follows "Eval:" in the log.
  std::string text() const { return machine.report(results); }
};

struct BatchEnd {
  const Batch& batch;
  /// The summed cost of the batches since the last event that had one. A GPU runs ahead of the
  /// host, so there only the last batch of a log period has it.
  std::optional<double> cost;
  /// Set if the batch ends a log period: the metrics of that period.
  std::optional<Metrics> logPeriod;
};

struct PassEnd {
  int pass;
  int64_t batches;
  Metrics metrics;
};

struct TestEnd {
  Metrics metrics;
  /// Whether this is the test on the config's test data that follows each pass.
  bool endsPass = false;
};

/// Hooks into the training loop, as in Keras or Lightning. The trainer calls its callbacks in the
/// order of their list, on every MPI rank.
class Callback {
 public:
  virtual ~Callback() = default;

  /// From the trainer's constructor, before the parameters are loaded and the updater exists.
  virtual void setup(Trainer& /*trainer*/) {}

  virtual void onTrainStart(Trainer& /*trainer*/) {}
  virtual void onTrainEnd(Trainer& /*trainer*/) {}
  virtual void onPassStart(Trainer& /*trainer*/) {}
  /// The trainer's counters already point at the start of the next pass, as a checkpoint needs.
  virtual void onPassEnd(Trainer& /*trainer*/, const PassEnd& /*end*/) {}
  virtual void onBatchStart(Trainer& /*trainer*/, const Batch& /*batch*/) {}
  /// After the update.
  virtual void onBatchEnd(Trainer& /*trainer*/, const BatchEnd& /*end*/) {}
  virtual void onTestStart(Trainer& /*trainer*/) {}
  virtual void onTestEnd(Trainer& /*trainer*/, const TestEnd& /*end*/) {}
  virtual void onSaveStart(Trainer& /*trainer*/) {}

  /// A signal has stopped training between two batches.
  virtual void onInterrupt(Trainer& /*trainer*/) {}
  virtual void onError(Trainer& /*trainer*/, const Error& /*error*/) {}

  /// Whether training should end after the pass that has just finished.
  virtual bool shouldStop(const Trainer& /*trainer*/) const { return false; }

  // ---- Resuming. `state` is common to all ranks, and `rank` is this rank's own part.

  virtual void saveState(Trainer& /*trainer*/, ResumeState& /*state*/, RankState& /*rank*/) {}
  virtual void loadState(const ResumeState& /*state*/, const RankState& /*rank*/) {}
  /// A resumed run has reached the point at which its checkpoint was saved.
  virtual void onResume(Trainer& /*trainer*/) {}
};

using Callbacks = std::vector<std::unique_ptr<Callback>>;

}  // namespace paddle
