#pragma once

#include "paddle/api/swig/Machine.h"
#include "paddle/parameter/ValuesBackup.h"
#include "paddle/trainer/Progress.h"
#include "paddle/trainer/Saver.h"
#include "paddle/trainer/Tester.h"

namespace paddle::python {

/// py_paddle's Trainer: the parts of the pass loop, for a caller that makes the loop and may bring
/// the batches.
class SteppedTrainer {
 public:
  /// Keeps the values that the machine has been given, and loads or draws the others. If it fails,
  /// all stay as they were.
  SteppedTrainer(Machine& machine, std::span<const char> config);

  void startPass();
  void finishPass();
  /// Saves the last pass, if --saving_period has not.
  void finish();

  /// `size` is what the batch counts for.
  void train(std::vector<InputSlot> slots, int64_t size);
  /// Both take the next batch of the config's source, and return whether there was one.
  bool trainOnNext();
  bool forwardNext();

  void startTest();
  void test(std::vector<InputSlot> slots, int64_t size);
  void finishTest();

  LayerOutput output(const std::string& layer, int best) { return machine_.output(layer, best); }

 private:
  SteppedTrainer(Machine& machine, std::span<const char> config, const ValuesBackup& before);
  Session& session() { return machine_.session(); }
  Feed given(std::vector<InputSlot> slots, int64_t size);
  std::optional<Feed> next(Mode mode);
  void step(Feed feed);
  void testOnSource();
  void save();

  std::optional<DataLoader> source_;  // First, since it must outlive the machine's last batch.
  Machine machine_;
  const Options& options_;
  int pass_;
  SgdThreadUpdater updater_;
  std::optional<Tester> tester_;
  std::optional<Saver> saver_;  // From the first batch on.
  bool hasUnsavedPass_ = false;
  std::optional<Progress> progress_;       // From the first batch on,
  std::vector<TensorType> slots_;          // whose types these are.
  int64_t batchesDone_ = 0;                // In this pass.
  bool isReading_ = false;                 // The source has started this pass.
  std::optional<EvalResults> testScores_;  // During a test period.
};

}  // namespace paddle::python
