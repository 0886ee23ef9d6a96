#pragma once

#include <cstddef>

namespace paddle {

/// The bytes that this process may hold: the least of the machine's memory, the limits of its
/// cgroups (each with the swap space), RLIMIT_AS and RLIMIT_DATA.
size_t memoryLimit();

/// Throws OutOfMemory if `bytes` exceeds the limit. Linux overcommits, and then kills the process
/// that uses the memory, so call this before filling anything whose size a config sets.
void requireMemory(double bytes);

/// The same for items that are indexed by int32, whose number must fit one too.
void requireRoomFor(double items, double bytesEach);

}  // namespace paddle
