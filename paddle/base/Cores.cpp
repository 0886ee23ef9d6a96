#include "paddle/base/Cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>

#include "paddle/base/Cgroups.h"
#include "paddle/base/ParallelFor.h"

namespace paddle {

std::vector<int> affinityMask() {
  std::vector<cpu_set_t> mask(8);  // Each has room for 1,024 cores.
  const size_t bytes = mask.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, mask.data()) != 0) return {0};
  std::vector<int> cores;
  for (int core = 0, count = CPU_COUNT_S(bytes, mask.data()); std::ssize(cores) < count; ++core) {
    if (CPU_ISSET_S(core, bytes, mask.data())) cores.push_back(core);
  }
  return cores;
}

int coresInAffinityMask() { return static_cast<int>(affinityMask().size()); }

int usableCores(int ranksOnItsCores, int ranksOnHost) {
  static const std::optional<double> quota = cgroupCpuQuota();
  int cores = coresInAffinityMask() / ranksOnItsCores;
  if (quota) cores = static_cast<int>(std::min<double>(cores, std::ceil(*quota / ranksOnHost)));
  return std::max(cores, 1);
}

int threadsToUse(int wanted) {
  if (wanted == 0) return usableCores();
  return splitsAllWork() ? wanted : std::min(wanted, coresInAffinityMask());
}

}  // namespace paddle
