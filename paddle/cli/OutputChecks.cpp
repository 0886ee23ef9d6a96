#include "paddle/cli/OutputChecks.h"

#include <set>

#include "paddle/base/Files.h"
#include "paddle/base/Text.h"
#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/parameter/ParameterFile.h"

namespace paddle {
namespace {

/// False for other files in a checkpoint's folder, such as an earlier output.
bool isCheckpointsOwnFile(const Path& file) {
  const Path folder = file.parent_path();
  if (!isComplete(folder) || !exists(folder / kConfigNameFile)) return false;
  const std::set<Path> own{kDoneFile,     kConfigNameFile,
                           kResumeFile,   kSchemaFile,
                           kManifestFile, trimmed(readFile(folder / kConfigNameFile))};
  return own.contains(file.filename());
}

}  // namespace

void requireReplaceable(const Path& output, const Session& session) {
  if (std::error_code absent; !is_regular_file(output, absent)) return;
  std::vector<Path> inputs = session.inputFiles();
  // The checks below tell a checkpoint's files from the others in its folder.
  std::erase_if(inputs, [](const Path& input) {
    std::error_code unfit;  // A provider's entry need not be a path.
    return is_directory(input, unfit) && isComplete(input);
  });
  requireNotAnInput(output, inputs);

  const Path target = canonical(output);
  const char* what = target.extension() == ".py"    ? "a config or a module"
                     : isParameterFile(target)      ? "a parameter file"
                     : isCheckpointsOwnFile(target) ? "a file of a checkpoint"
                                                    : nullptr;
  if (what)
    fail("writing {} would replace {}; give the output another name", output.string(), what);
}

void requireReplaceableOutputs(const Session& session) {
  requireReplaceable(session.options().exporting.modelFile, session);
  for (const EvaluatorConfig& evaluator : session.config().model_config().evaluators())
    requireReplaceable(evaluator.result_file(), session);
}

}  // namespace paddle
