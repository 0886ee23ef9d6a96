#pragma once

#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/data/DataLoader.h"
#include "paddle/data/PythonHost.h"
#include "paddle/machine/GradientMachine.h"
#include "paddle/trainer/ConfigLoader.h"
#include "paddle/trainer/Initializer.h"
#include "paddle/trainer/Options.h"
#include "paddle/trainer/StartingPoint.h"

namespace paddle {

/// What every job starts from: the options, the config and the checkpoint that they name, the
/// threads, and the parameters, which are all 0 at first.
class Session {
 public:
  /// `adapt` may change the config before anything is made from it.
  explicit Session(Options options, const std::function<void(TrainerConfig&)>& adapt = nullptr);
  /// For a config that has been run already. If `origin` is given, it must have the same model, and
  /// the two share its threads and parameters.
  Session(Options options, TrainerConfig config, const Session* origin = nullptr);

  /// With use_gpu decided, and settled between the flags, the config and the run being continued.
  const Options& options() const { return options_; }
  const TrainerConfig& config() const { return config_; }
  /// May be changed until a Trainer is made.
  OptimizationConfig& optimization() { return *config_.mutable_opt_config(); }
  /// The config file as it was when it was run.
  const std::string& configText() const { return configText_; }
  /// What a checkpoint saved now would say about the model.
  Manifest manifest() const;
  /// All that the job reads, as far as we can know it. No output may replace one of these.
  std::vector<Path> inputFiles() const;

  const StartingPoint& start() const { return start_; }
  /// The one at the starting point. Null if there is none.
  const Checkpoint* checkpoint() const { return checkpoint_ ? &*checkpoint_ : nullptr; }
  /// Null unless a run is continued from a resume file.
  const ResumeState* continuedState() const;

  Communicator communicator() const { return options_.communicator; }
  Workers& workers() { return *workers_; }
  Parameters& parameters() { return *parameters_; }

  /// Never 0: if the flag is, this is that of the run being continued, or comes from the clock.
  uint32_t seed() const { return seed_; }
  RandomKey random() const { return RandomKey(seed_); }

  /// Refuses if the config has no such source.
  DataLoader openDataLoader(LoaderMode purpose);
  /// By data layer: those of the training source, or else those that the checkpoint was saved with.
  std::map<std::string, TensorType> knownInputTypes() const;

  MachineOptions machineOptions(Mode mode) const;
  /// Compiles the model for the source's slots, and has the source check its ids against it.
  std::unique_ptr<GradientMachine> machineFor(DataLoader& source, const MachineOptions& options);

  /// For a config that our Python child did not run.
  void useInitializer(Initializer initializer) { initializer_ = std::move(initializer); }
  /// Loads the parameters from the starting point, or else draws them. Returns the first pass.
  int setStartingValues();
  void randomizeParameters();
  /// `path` is as for Checkpoint::find.
  void loadParameters(const Path& path);

 private:
  PythonHost& python();
  void openCheckpoint(const StartingPoint& start);
  void loadConfig(const ConfigLoader& loader);
  void settlePaths();
  void continueRun();
  void settleColumns();
  void joinCluster();
  void initialize(Parameter& parameter);
  void load(const Checkpoint& checkpoint);
  void fillMissing(Parameter& parameter, const Path& folder);

  Options options_;
  uint32_t seed_ = 1;
  std::shared_ptr<Workers> workers_;
  StartingPoint start_;
  std::optional<Checkpoint> checkpoint_;
  std::unique_ptr<PythonHost> python_;
  host::SavedCode savedCode_;
  Initializer initializer_;
  std::string configText_;
  Manifest manifest_;  // With the config as it was loaded.
  TrainerConfig config_;
  std::shared_ptr<Parameters> parameters_;
};

}  // namespace paddle
