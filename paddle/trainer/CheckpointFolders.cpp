#include "paddle/trainer/CheckpointFolders.h"

#include <algorithm>

#include "paddle/utils/Error.h"
#include "paddle/utils/Text.h"

namespace paddle {

Path passFolder(const std::string& saveDir, int pass) {
  const bool isBareName = saveDir.find('/') == std::string::npos;
  return Path(isBareName ? "./" + saveDir : saveDir) / fmt::format("pass-{:05}", pass);
}

Path passFolder(const std::string& saveDir, int pass, int save) {
  return passFolder(saveDir, pass) += fmt::format("-{:03}", save);
}

Path stoppedFolder(const std::string& saveDir, int pass) {
  return passFolder(saveDir, pass) += "-stopped";
}

Path bestFolder(const std::string& saveDir) {
  return passFolder(saveDir, 0).replace_filename("best");
}

bool isComplete(const Path& folder) {
  std::error_code ignored;
  return exists(folder / kDoneFile, ignored);
}

Path requireComplete(const Path& folder) {
  if (!isComplete(folder))
    fail("there is no saved pass in {}: it has no '{}' file", folder.string(), kDoneFile);
  return folder;
}

Path configCopyIn(const Path& folder) {
  if (!exists(folder / kConfigNameFile)) {
    fail("there is no config: give it as a flag, since {} does not exist",
         (folder / kConfigNameFile).string());
  }
  return folder / trimmed(readFile(folder / kConfigNameFile));
}

std::vector<SavedFolder> savedFolders(const std::string& saveDir) {
  std::vector<SavedFolder> folders;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(saveDir, absent)) {
    const std::string name = entry.path().filename();
    const std::vector<std::string_view> parts = split(name, '-');
    if (parts.size() < 2 || parts.size() > 3 || parts[0] != "pass") continue;
    const std::optional<int> pass = parsed<int>(parts[1]);
    if (!pass) continue;
    SavedFolder folder{.path = entry.path(), .pass = *pass};
    if (parts.size() == 3) {
      if (parts[2] != "stopped" && !parsed<int>(parts[2])) continue;
      folder.moment = parts[2] == "stopped" ? SavedFolder::kStopped : SavedFolder::kInsidePass;
    }
    if (isComplete(folder.path)) folders.push_back(folder);
  }
  std::ranges::sort(folders, {}, &SavedFolder::path);
  return folders;
}

std::vector<Path> surplusFolders(const std::string& saveDir, const Path& newest, int kept) {
  if (kept == 0 || newest.native().ends_with("stopped")) return {};
  std::vector<SavedFolder> folders = savedFolders(saveDir);
  std::ranges::sort(folders, {}, [](const SavedFolder& folder) {
    return std::tuple(folder.pass, folder.moment == SavedFolder::kEndOfPass,
                      folder.path.native().size(), folder.path);
  });
  std::vector<Path> older;
  for (const SavedFolder& folder : folders) {
    if (folder.path.filename() == newest.filename()) break;
    if (folder.moment != SavedFolder::kStopped) older.push_back(folder.path);
  }
  older.resize(std::max<ptrdiff_t>(std::ssize(older) - (kept - 1), 0));
  return older;
}

}  // namespace paddle
