#include <cmath>
#include <fstream>

#include "paddle/base/Cgroups.h"
#include "paddle/base/Cores.h"
#include "paddle/base/ParallelFor.h"
#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

TEST(ThreadPool, EachJobSeesAllThatTheLastOneWrote) {
  for (const int size : {1, 2, 5}) {
    ThreadPool pool(size);
    std::vector<int> counts(7);
    for (int round = 0; round < 1000; ++round)
      pool.run(7, [&](int task) { ++counts[(task + round) % 7]; });
    EXPECT_THAT(counts, testing::Each(1000));
  }
}

TEST(ThreadPool, WakesASleepingThreadWhichStealsFromABusyOne) {
  if (coresInAffinityMask() < 2) GTEST_SKIP() << "the pool starts no thread without a core";
  ThreadPool pool(2);
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    std::atomic<int> done = 0;
    pool.run(6, [&](int task) {
      while (task == 0 && done < 5) std::this_thread::yield();
      ++done;
    });
    EXPECT_EQ(done, 6);
  }
}

TEST(ThreadPool, RethrowsTheLowestTasksErrorAndGoesOn) {
  ThreadPool pool(4);
  const auto failing = [](int task) {
    if (task >= 2) fail("task {}", task);
  };
  EXPECT_EQ(refusalOf([&] { pool.run(9, failing); }), "task 2");
  EXPECT_NO_THROW(pool.run(9, [](int) {}));
}

TEST(ParallelFor, VisitsEachItemOnceAndCutsOnlyAtItsGrain) {
  Dice dice;
  for (int trial = 0; trial < 200; ++trial) {
    ThreadPool pool(dice.roll(1, 9));
    const ThreadPool::Scope scope(&pool);
    const int grain = dice.roll(1, 16);
    std::vector<int> visits(dice.roll(0, 99));
    const auto visit = [&](Range items) {
      EXPECT_EQ(items.begin % grain, 0);
      for (int64_t i = items.begin; i < items.end; ++i) ++visits[i];
    };
    parallelFor(std::ssize(visits), std::pow(10, dice.roll(0, 6)), visit, grain);
    EXPECT_THAT(visits, testing::Each(1));
  }
}

TEST(ParallelFor, DoesNotNest) {
  ThreadPool pool(3);
  const ThreadPool::Scope scope(&pool);
  parallelTasks(3, [](int) { EXPECT_EQ(parallelThreads(), 1); });
  EXPECT_EQ(parallelThreads(), 3);
}

TEST(Cores, AreSharedAmongRanks) {
  EXPECT_LE(usableCores(), coresInAffinityMask());
  EXPECT_EQ(usableCores(coresInAffinityMask() + 1, 1), 1);
}

struct Cgroups : testing::Test {
  void write(const char* name, const char* text) const {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }

  TemporaryFolder folder;
  std::filesystem::path root = folder / "root";
};

TEST_F(Cgroups, TheLowestMemoryLimitAboveAProcessCounts) {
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

TEST_F(Cgroups, TheLowestCpuQuotaAboveAProcessCounts) {
  write("proc/self/cgroup", "0::/jobs/mine\n");
  write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroupCpuQuota(root), std::nullopt);
  write("sys/fs/cgroup/cpu.max", "400000 100000\n");
  write("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
  EXPECT_EQ(cgroupCpuQuota(root), 1.5);

  write("proc/self/cgroup", "6:cpuset:/b\n5:cpu,cpuacct:/a\n");
  write("sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroupCpuQuota(root), std::nullopt);
  write("sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(cgroupCpuQuota(root), 3);
}

}  // namespace
}  // namespace paddle
