#pragma once

#include <filesystem>
#include <optional>

// The limits of this process's control groups, in version 1 or 2. Each is the lowest among its
// groups and their ancestors. `root` is the folder that holds proc and sys.

namespace paddle {

/// In bytes.
std::optional<size_t> cgroupMemoryLimit(const std::filesystem::path& root = "/");

/// In cores, which may be a fraction.
std::optional<double> cgroupCpuQuota(const std::filesystem::path& root = "/");

}  // namespace paddle
