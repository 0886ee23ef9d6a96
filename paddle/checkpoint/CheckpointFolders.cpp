#include "paddle/checkpoint/CheckpointFolders.h"

#include <algorithm>

#include "paddle/base/Error.h"
#include "paddle/base/Text.h"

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
  return passFolder(saveDir, 0).replace_filename(kBestFolder);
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

std::optional<PassFolder> PassFolder::parse(const Path& path) {
  const std::string name = path.filename();
  const std::vector<std::string_view> parts = split(name, '-');
  if (parts.size() < 2 || parts.size() > 3 || parts[0] != "pass") return std::nullopt;
  const std::optional<int> pass = parsed<int>(parts[1]);
  if (!pass) return std::nullopt;
  if (parts.size() == 2) return PassFolder{path, *pass, kEndOfPass};
  if (parts[2] == "stopped") return PassFolder{path, *pass, kStopped};
  const std::optional<int> save = parsed<int>(parts[2]);
  return save ? std::optional(PassFolder{path, *pass, kInsidePass, *save}) : std::nullopt;
}

std::vector<PassFolder> passFolders(const Path& saveDir) {
  std::vector<PassFolder> folders;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(saveDir, absent)) {
    if (const auto folder = PassFolder::parse(entry.path())) folders.push_back(*folder);
  }
  std::ranges::sort(folders, std::less());
  return folders;
}

}  // namespace paddle
