#include "paddle/base/Cgroups.h"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace paddle {
namespace {

/// The folders of the groups that `controller` applies to, and of their ancestors.
std::vector<std::filesystem::path> cgroupFolders(const std::filesystem::path& root,
                                                 const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    std::filesystem::path folder = root / "sys/fs/cgroup";
    if (!controllers.empty()) {  // Version 1.
      if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
      folder /= controller;
    }
    // A container sees its own group at the top, and may not see the folders that its name gives.
    for (const std::filesystem::path& step : std::filesystem::path(group))
      folders.push_back(folder /= step.relative_path());
  }
  return folders;
}

}  // namespace

// A limit of "max" is no number, and is skipped.

std::optional<size_t> cgroupMemoryLimit(const std::filesystem::path& root) {
  std::optional<size_t> lowest;
  for (const std::filesystem::path& folder : cgroupFolders(root, "memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (size_t limit = 0; std::ifstream(folder / file) >> limit)
        lowest = std::min(limit, lowest.value_or(limit));
    }
  }
  return lowest;
}

std::optional<double> cgroupCpuQuota(const std::filesystem::path& root) {
  std::optional<double> lowest;
  for (const std::filesystem::path& folder : cgroupFolders(root, "cpu")) {
    double quota = 0;
    double period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;  // −1 is no limit.
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) lowest = std::min(quota / period, lowest.value_or(quota / period));
  }
  return lowest;
}

}  // namespace paddle
