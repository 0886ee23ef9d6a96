#pragma once

#include <functional>

#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/data/PythonHost.h"
#include "paddle/trainer/StartingPoint.h"

namespace paddle {

/// Loads a job's config from --config, or else from the checkpoint that the job loads. In both
/// cases that checkpoint supplies the saved --config_args and each file's Python dialect.
class ConfigLoader {
 public:
  /// `checkpoint` is null if the job loads none.
  ConfigLoader(const Options& options, const Checkpoint* checkpoint, const StartingPoint& start);

  /// The config file, or its copy in the checkpoint.
  const Path& path() const { return path_; }
  const std::string& text() const { return text_; }
  /// What the Python child must be told before it runs a file of the user's.
  host::SavedCode savedCode() const;

  /// Returns a manifest with the config. It lists no files, and has `inputs` only if the config
  /// comes from the checkpoint's manifest. A config that left out a size has a `table_schema`.
  Manifest load(const std::function<PythonHost&()>& python) const;
  /// Fails if the job needs the network that the checkpoint was trained with, and `model` differs.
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
  bool runsCopy_;  // Runs the checkpoint's copies of the config and its modules.
  bool isVersion1_;
  Path path_;
  std::string text_;
  Manifest manifest_;  // Without the config.
};

/// What schema inference starts from: the checkpoint's columns.json, if there is one.
std::optional<TableSchema> savedSchema(const Checkpoint* checkpoint, StartingPoint::Use use);

/// Fails unless a run of the `trained` model can resume from the checkpoint with `model`.
void requireResumable(const Checkpoint& checkpoint, const ModelConfig& trained,
                      const ModelConfig& model);

}  // namespace paddle
