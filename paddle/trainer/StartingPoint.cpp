#include "paddle/trainer/StartingPoint.h"

#include <tuple>

#include "paddle/trainer/CheckpointFolders.h"
#include "paddle/trainer/ResumeFile.h"
#include "paddle/utils/Error.h"

namespace paddle {
namespace {

/// Of the checkpoints that these options would write, the one that the latest run has got furthest
/// with. An older, longer run may have left later passes in the same folder.
std::optional<StartingPoint> newestCheckpoint(const Options& options) {
  std::optional<StartingPoint> newest;
  std::tuple<int64_t, int, int64_t> furthest;
  for (const SavedFolder& folder : savedFolders(options.saveDir)) {
    if (folder.pass < options.startPass) continue;
    const bool endsPass = folder.moment == SavedFolder::kEndOfPass;
    const std::optional<ResumeState> state = resumeStateIn(folder.path);
    if (!state && !endsPass) continue;
    const int pass = endsPass ? folder.pass + 1 : folder.pass;
    const std::tuple reached(state ? state->run_started() : 0, pass,
                             endsPass ? 0 : state->batches_done());
    if (newest && reached < furthest) continue;
    furthest = reached;
    newest = {.folder = folder.path, .continuesRun = true, .pass = pass};
  }
  return newest;
}

}  // namespace

StartingPoint chooseStartingPoint(const Options& options) {
  if (options.resume) {
    if (const auto newest = newestCheckpoint(options)) return *newest;
  }
  if (!options.initModelPath.empty())
    return {.folder = options.initModelPath, .pass = options.startPass};
  if (options.startPass == 0) return {};
  return {.folder = passFolder(options.saveDir, options.startPass - 1),
          .continuesRun = true,
          .pass = options.startPass};
}

Options withNewestCheckpoint(Options options) {
  if (!exists(Path(options.initModelPath)))
    fail("--model_dir={} does not exist", options.initModelPath);
  const Options search{
      .resume = true, .initModelPath = options.initModelPath, .saveDir = options.initModelPath};
  if (const auto newest = newestCheckpoint(search)) options.initModelPath = *newest->folder;
  return options;
}

}  // namespace paddle
