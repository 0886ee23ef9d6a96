#pragma once

#include <functional>

#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/data/PythonHost.h"
#include "paddle/trainer/StartingPoint.h"

namespace paddle {

/// Gets a job's config: from --config, or else from the checkpoint that the job loads. Either way
/// that checkpoint says which arguments and Python dialects hold.
class ConfigLoader {
 public:
  /// `checkpoint` is null if the job loads none.
  ConfigLoader(const Options& options, const Checkpoint* checkpoint, const StartingPoint& start);

  /// The config file, or its copy in the checkpoint.
  const Path& path() const { return path_; }
  const std::string& text() const { return text_; }
  /// What the Python child must be told before it runs a file of the user's.
  host::SavedCode savedCode() const;

  /// The result lists no files, and no `inputs` unless the config is the compiled one.
  Manifest load(const std::function<PythonHost&()>& python) const;
  /// Refuses a model that is not the trained one, where the job counts on that.
  void requireTrainedNetwork(const ModelConfig& model) const;

 private:
  bool isAsTrained() const;
  bool canUseCompiled() const;
  TrainerConfig run(const std::function<PythonHost&()>& python) const;
  void prepareProviders(const std::function<PythonHost&()>& python) const;

  const Options& options_;
  const Checkpoint* checkpoint_;
  StartingPoint::Use use_;
  std::optional<Manifest> saved_;
  bool runsCopy_;  // Of the config, and of each module that the checkpoint holds.
  bool isVersion1_;
  Path path_;
  std::string text_;
  Manifest settled_;  // All but the config.
};

}  // namespace paddle
