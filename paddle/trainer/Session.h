#pragma once

#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/data/DataLoader.h"
#include "paddle/data/PythonHost.h"
#include "paddle/machine/GradientMachine.h"
#include "paddle/trainer/ConfigLoader.h"
#include "paddle/trainer/Options.h"
#include "paddle/trainer/StartingPoint.h"

namespace paddle {

/// What every job starts from: the options, the config and the checkpoint that they name, the
/// workers, and the parameters, which are all 0 at first.
class Session {
 public:
  /// Calls the function of a `ParamAttr(initializer=...)`, and returns the parameter's values.
  using Initializer = std::function<std::vector<float>(const ParameterConfig&)>;

  /// Loads the config. `adapt` may change it before anything is made from it.
  explicit Session(Options options, const std::function<void(TrainerConfig&)>& adapt = nullptr);
  /// For a config that has been parsed already. With an `origin`, which must have the same model,
  /// the two sessions use the same workers and parameters.
  Session(Options options, TrainerConfig config, const Session* origin = nullptr);

  /// With use_gpu decided, and completed from the config and from the run being resumed.
  const Options& options() const { return options_; }
  const TrainerConfig& config() const { return config_; }
  /// May be changed until a Trainer is made.
  OptimizationConfig& optimization() { return *config_.mutable_opt_config(); }
  /// The text of the config file when it was run.
  const std::string& configText() const { return configText_; }
  /// The manifest for a checkpoint that is saved now.
  Manifest manifest() const;
  /// Every file that the job is known to read. No output may replace one of these.
  std::vector<Path> inputFiles() const;

  const StartingPoint& start() const { return start_; }
  /// The checkpoint at the starting point, or null.
  const Checkpoint* checkpoint() const { return checkpoint_ ? &*checkpoint_ : nullptr; }
  /// Null unless the job continues a run from a checkpoint that has a resume file.
  const ResumeState* resumeState() const;

  Communicator communicator() const { return options_.communicator; }
  /// The Python child, which starts at the first call.
  PythonHost& python();
  Workers& workers() { return *workers_; }
  Parameters& parameters() { return *parameters_; }

  /// Never 0. With --seed=0 it is that of the run being continued, or comes from the clock.
  uint32_t seed() const { return seed_; }
  void setSeed(uint32_t seed) { seed_ = seed; }
  RandomKey random() const { return RandomKey(seed_); }

  /// Fails if the config has no such data.
  DataLoader openDataLoader(LoaderMode mode);
  /// By data layer: the types of the training data, or else those recorded in the checkpoint.
  std::map<std::string, TensorType> knownInputTypes() const;

  MachineOptions machineOptions(Mode mode) const;
  /// Compiles the model, and connects the machine to those of the other ranks.
  std::unique_ptr<GradientMachine> compile(const std::vector<TensorType>& slots,
                                           const MachineOptions& options);
  /// Compiles for the loader's slots, and has the loader check its ids against the model.
  std::unique_ptr<GradientMachine> machineFor(DataLoader& loader, const MachineOptions& options);

  // ---- Parameter values, in SessionParameters.cpp

  /// For a config that did not run in our Python child.
  void setInitializer(Initializer initializer) { initializer_ = std::move(initializer); }
  /// Loads the parameters from the starting point, or else randomizes them.
  void initializeParameters();
  void randomizeParameters();
  /// `path` is as for Checkpoint::find.
  void loadParameters(const Path& path);

 private:
  void openCheckpoint(const StartingPoint& start);
  void loadConfig(const ConfigLoader& loader);
  void resolvePaths();
  void inheritResumedOptions();
  void resolveSchema();
  void setUpRanks();
  void initialize(Parameter& parameter);
  void load(const Checkpoint& checkpoint);
  void loadToContinue();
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
