#include "paddle/tensor/HostMemory.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <limits>

#include "paddle/base/Cgroups.h"
#include "paddle/tensor/Device.h"

namespace paddle {
namespace {

size_t limitOfMachine() {
  struct sysinfo info {};
  sysinfo(&info);
  const size_t installed = info.totalram * info.mem_unit;
  return std::min(installed, cgroupMemoryLimit().value_or(installed)) +
         info.totalswap * info.mem_unit;
}

}  // namespace

size_t memoryLimit() {
  static const size_t ofMachine = limitOfMachine();
  size_t limit = ofMachine;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit own{}; getrlimit(resource, &own) == 0) limit = std::min<size_t>(limit, own.rlim_cur);
  }
  return limit;
}

void requireMemory(double bytes) {
  constexpr double kMinBytesToCheck = 16 << 20;
  if (bytes < kMinBytesToCheck) return;
  if (const size_t limit = memoryLimit(); bytes > static_cast<double>(limit)) {
    throw OutOfMemory(
        fmt::format("it needs {:.0f} bytes of memory, and this process may have {}", bytes, limit));
  }
}

void requireRoomFor(double items, double bytesEach) {
  requireMemory(items * bytesEach);
  if (constexpr int32_t kMax = std::numeric_limits<int32_t>::max(); items > kMax)
    throw OutOfMemory(fmt::format("it needs {:.0f} rows at once; the limit is {}", items, kMax));
}

}  // namespace paddle
