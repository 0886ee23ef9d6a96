#include "paddle/tensor/HostMemory.h"

#include <fstream>

#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

TEST(HostMemory, TheLowestLimitAboveAProcessCounts) {
  const TemporaryFolder folder;
  const std::filesystem::path root = folder / "root";
  const auto write = [&](const char* name, const char* text) {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  EXPECT_EQ(cgroupMemoryLimit(root), std::nullopt);

  write("proc/self/cgroup", "0::/jobs/mine\n");
  write("sys/fs/cgroup/jobs/mine/memory.max", "max\n");
  write("sys/fs/cgroup/jobs/other/memory.max", "1\n");
  EXPECT_EQ(cgroupMemoryLimit(root), std::nullopt);
  write("sys/fs/cgroup/jobs/memory.max", "4096\n");
  EXPECT_EQ(cgroupMemoryLimit(root), 4096);

  write("proc/self/cgroup", "5:cpu,cpuacct:/a\n4:memory:/docker/unseen\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n");
  EXPECT_EQ(cgroupMemoryLimit(root), 8192);
}

TEST(HostMemory, RefusesWhatCannotFitOrBeNumbered) {
  requireRoomFor(1000, 1000);
  EXPECT_THAT(refusalOf([] { requireMemory(1e18); }), HasSubstr("1000000000000000000 bytes"));
  EXPECT_THAT(refusalOf([] { requireRoomFor(3e9, 0); }), HasSubstr("3000000000 rows"));
}

}  // namespace
}  // namespace paddle
