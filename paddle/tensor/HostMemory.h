#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace paddle {

/// The bytes that this process may hold: the least of the machine's memory, the limits of its
/// cgroups (each with the swap space), RLIMIT_AS and RLIMIT_DATA.
size_t memoryLimit();

/// Throws OutOfMemory if `bytes` exceeds the limit. Linux overcommits, and then kills the process
/// that uses the memory, so call this before filling anything whose size a config sets.
void requireMemory(double bytes);

/// The same for items that are indexed by int32, whose number must fit one too.
void requireRoomFor(double items, double bytesEach);

/// The lowest memory limit of this process's cgroups and their ancestors, in version 1 or 2.
/// `root` is the folder that holds proc and sys.
std::optional<size_t> cgroupMemoryLimit(const std::filesystem::path& root = "/");

}  // namespace paddle
