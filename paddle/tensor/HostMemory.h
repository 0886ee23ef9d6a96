#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace paddle {

/// The bytes that this process may hold: the least of the machine's memory, the limits of its
/// cgroups (each with the swap space), RLIMIT_AS and RLIMIT_DATA.
size_t memoryLimit();

/// Throws OutOfMemory if so many bytes exceed that. Linux promises more memory than it has, and
/// kills the process that comes to use it, so ask before filling anything that a config sizes.
void requireMemory(double bytes);

/// The same for items that a batch numbers with int32, of which there can be no more than that.
void requireRoomFor(double items, double bytesEach);

/// The lowest memory limit of this process's cgroups and their ancestors, in version 1 or 2.
/// `root` is the folder that holds proc and sys.
std::optional<size_t> cgroupMemoryLimit(const std::filesystem::path& root = "/");

}  // namespace paddle
