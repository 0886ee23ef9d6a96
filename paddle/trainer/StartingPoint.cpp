#include "paddle/trainer/StartingPoint.h"

#include "paddle/checkpoint/CheckpointLookup.h"

namespace paddle {
namespace {

std::optional<Path> firstModel(const Options& options) {
  if (options.job == Job::kTest && !options.testing.modelList.empty()) {
    const std::vector<std::string> paths = readList(options.testing.modelList);
    return paths.empty() ? std::nullopt : std::optional<Path>(paths.front());
  }
  if (!options.initModelPath.empty()) return options.initModelPath;
  // Without a checkpoint, these run the config of a pretrained model.
  if (options.job == Job::kPredict || options.job == Job::kGenerate) return std::nullopt;
  if (options.testing.firstPass < 0) {
    const Path meant = resolveCheckpoint(options.saving.dir);
    return meant == options.saving.dir ? std::nullopt : std::optional(meant);
  }
  for (const PassFolder& folder : passFolders(options.saving.dir)) {
    if (folder.pass >= options.testing.firstPass && folder.kind == PassFolder::kEndOfPass &&
        isDue(folder.pass, options.saving.period) && isComplete(folder.path))
      return folder.path;
  }
  return std::nullopt;
}

/// Otherwise --resume could not tell the earlier run's checkpoints from those of the new one.
void requireOtherSaveDir(const Options& options) {
  if (options.continueFrom.empty()) return;
  std::error_code absent;
  const Path source = std::filesystem::canonical(options.continueFrom, absent);
  if (!equivalent(source, options.saving.dir, absent) &&
      !equivalent(source.parent_path(), options.saving.dir, absent))
    return;
  fail(
      "--continue_from={} is in this run's save_dir, so it is unclear which run --resume means. To "
      "resume the one that is there now, "
      "leave out --continue_from; to begin a new one, leave out --resume",
      options.continueFrom);
}

}  // namespace

StartingPoint chooseStartingPoint(const Options& options) {
  if (!options.trains()) return {firstModel(options), StartingPoint::kInference};
  if (options.resume) {
    if (const auto newest = newestCheckpoint(options.saving.dir, options.startPass)) {
      requireOtherSaveDir(options);
      const bool endsPass = newest->kind == PassFolder::kEndOfPass;
      return {newest->path, StartingPoint::kResume, newest->pass + (endsPass ? 1 : 0)};
    }
  }
  if (!options.continueFrom.empty())
    return {options.continueFrom, StartingPoint::kContinueFrom, options.startPass};
  if (!options.initModelPath.empty())
    return {options.initModelPath, StartingPoint::kInitialValues, options.startPass};
  if (options.startPass == 0) return {};
  return {passFolder(options.saving.dir, options.startPass - 1), StartingPoint::kStartPass,
          options.startPass};
}

}  // namespace paddle
