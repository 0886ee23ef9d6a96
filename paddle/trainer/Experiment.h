#pragma once

#include "paddle/data/PythonHost.h"
#include "paddle/data/Source.h"
#include "paddle/machine/GradientMachine.h"
#include "paddle/trainer/Initializer.h"
#include "paddle/trainer/Options.h"
#include "paddle/utils/Files.h"

namespace paddle {

/// What every job starts from: the options, the config that they name, the threads and the
/// parameters, which are all 0 at first.
class Experiment {
 public:
  /// `adapt` may change the config before anything is made from it.
  explicit Experiment(Options options, const std::function<void(TrainerConfig&)>& adapt = nullptr);
  /// For a config that has been run already. If `origin` is given, it must have the same model, and
  /// the two share its threads and parameters.
  Experiment(Options options, TrainerConfig config, const Experiment* origin = nullptr);

  /// With use_gpu decided, and save_dir, init_model_path and start_pass settled between the flags
  /// and the config.
  const Options& options() const { return options_; }
  const TrainerConfig& config() const { return config_; }
  /// May be changed until a Trainer is made.
  OptimizationConfig& optimization() { return *config_.mutable_opt_config(); }
  /// The config file as it was when it was run.
  const std::string& configText() const { return configText_; }
  Cluster cluster() const { return options_.cluster; }
  Workers& workers() { return *workers_; }
  Parameters& parameters() { return *parameters_; }

  /// Never 0: if the flag is, this is that of the run being continued, or comes from the clock.
  uint32_t seed() const { return seed_; }
  RandomKey random() const { return RandomKey(seed_); }

  /// Refuses if the config has no such source.
  Source openSource(Purpose purpose);

  MachineOptions machineOptions(Mode mode) const;
  /// Compiles the model for the source's slots, and has the source check its ids against it.
  std::unique_ptr<GradientMachine> machineFor(Source& source, const MachineOptions& options);

  /// For a config that our Python child did not run.
  void useInitializer(Initializer initializer) { initializer_ = std::move(initializer); }
  void randomizeParameters();
  /// From a folder, or from a tar file.
  void loadParameters(const Path& folder);

 private:
  PythonHost& python();
  void readConfig();
  void settlePaths();
  void settleColumns();
  void joinCluster();
  void initialize(Parameter& parameter);

  Options options_;
  uint32_t seed_;
  std::shared_ptr<Workers> workers_;
  std::unique_ptr<PythonHost> python_;
  Initializer initializer_;
  std::string configText_;
  TrainerConfig config_;
  std::shared_ptr<Parameters> parameters_;
};

}  // namespace paddle
