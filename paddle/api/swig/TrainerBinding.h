#pragma once

#include "paddle/api/swig/MachineBinding.h"
#include "paddle/parameter/ValuesBackup.h"
#include "paddle/trainer/Trainer.h"

namespace paddle::python {

/// The C++ side of py_paddle's Trainer. It steps a Trainer with the callbacks of `paddle train`,
/// and gives it the machine that fits each batch. Training starts, and so takes the save_dir, with
/// the first batch, since a trainer may be made only to run forward.
class TrainerBinding {
 public:
  /// Keeps the parameter values that the machine has been given, and initializes the others. If it
  /// fails, all values stay as they were.
  TrainerBinding(MachineBinding& machine, std::span<const char> config);
  ~TrainerBinding();

  void startPass();
  /// Does nothing if the pass has had no batch.
  void finishPass();
  void finish() { trainer_.finish(); }
  int passId() const { return trainer_.pass(); }
  bool shouldStop() const { return trainer_.isFinished(); }

  /// `size` is the batch size that the optimizer and the log see.
  void train(std::vector<InputSlot> slots, int64_t size);
  /// Both take the next batch of the config's training data, and return whether there was one.
  bool trainOnNext();
  bool forwardNext();

  /// A test on the caller's batches, with the averaged parameters.
  void startTest();
  void test(std::vector<InputSlot> slots, int64_t size);
  void finishTest();

  LayerOutput output(const std::string& layer, int topK) { return machine_.output(layer, topK); }

 private:
  TrainerBinding(MachineBinding& machine, std::span<const char> config, const ValuesBackup& before);
  Network& network() { return machine_.network(); }
  Feed feedOf(std::vector<InputSlot> slots, int64_t size);
  std::optional<Feed> nextFeed(Mode mode);
  void prepare(GradientMachine& machine);
  void trainOn(Feed feed);

  MachineBinding machine_;
  Trainer trainer_;
  bool hasStarted_ = false;
  std::optional<EvalResults> testResults_;  // Between `startTest` and `finishTest`.
};

}  // namespace paddle::python
