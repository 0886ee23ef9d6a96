#pragma once

#include <vector>

namespace paddle {

/// The numbers of the cores that this thread may run on.
std::vector<int> affinityMask();
int coresInAffinityMask();

/// The cores that this process can keep busy: those of its affinity mask, or its cgroup's CPU quota
/// if that is lower. It shares the first with `ranksOnItsCores` processes, and the second with
/// `ranksOnHost`, itself included.
int usableCores(int ranksOnItsCores = 1, int ranksOnHost = 1);

/// How many threads to use when `wanted` are asked for, or 0 for the usable cores. More than the
/// affinity mask has cores would only add work, so only tests that split all work get those.
int threadsToUse(int wanted);

}  // namespace paddle
