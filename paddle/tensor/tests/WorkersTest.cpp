#include "paddle/tensor/Workers.h"

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/base/tests/TestSupport.h"

namespace paddle {
namespace {

TEST(Workers, ReplicasShareTheThreads) {
  const auto threadsOfReplicas = [](int replicas, int threads) {
    Workers workers(cpuDevices(replicas), threads);
    std::vector<int> counts(replicas);
    workers.run([&](Device&, Partition replica) { counts[replica.index] = parallelThreads(); });
    return counts;
  };
  EXPECT_THAT(threadsOfReplicas(1, 4), ElementsAre(4));
  EXPECT_THAT(threadsOfReplicas(2, 5), ElementsAre(2, 3));
  EXPECT_THAT(threadsOfReplicas(3, 1), ElementsAre(1, 1, 1));
}

TEST(Workers, EachPartOfADevicesWorkRunsOnce) {
  Workers workers(cpuDevices(2), 5);
  std::vector<int> counts(5);
  workers.runOn(workers.device(),
                [&](Device&, Partition part) { counts.at(part.index) += part.count; });
  EXPECT_THAT(counts, testing::Each(5));
}

TEST(Workers, AHostsHandlerWaitsUntilTheJobIsDone) {
  static std::atomic<int> handled;
  handled = 0;
  const auto before = std::signal(SIGUSR2, [](int) { ++handled; });
  Workers workers(cpuDevices(1), 3);
  workers.run([](Device&, Partition) {
    std::raise(SIGUSR2);
    parallelTasks(3, [](int) { std::raise(SIGUSR2); });
    EXPECT_EQ(handled, 0);
  });
  EXPECT_EQ(handled, 1);
  std::signal(SIGUSR2, before);
}

}  // namespace
}  // namespace paddle
