#pragma once

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "paddle/base/SignalsBlocked.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/distributed/Communicator.h"

namespace paddle {

/// A Transport between the threads of one process, which stands in for MPI.
class ThreadTransport : public Transport {
 public:
  /// What all ranks have in common.
  struct World {
    explicit World(int size) : barrier(size), outboxes(size) {}

    std::barrier<> barrier;
    std::vector<std::span<const std::span<const char>>> outboxes;  // By sender, then by receiver.
    std::mutex mutex;
    std::condition_variable failuresChanged;
    int failures = 0;
  };

  ThreadTransport(World& world, int rank) : world_(world), rank_(rank) {}

  int rank() const override { return rank_; }
  int worldSize() const override { return static_cast<int>(world_.outboxes.size()); }
  int localRank() const override { return rank_; }

  void allReduce(std::span<float> numbers) override {
    ++allReduces;
    const auto all = fromAll({reinterpret_cast<char*>(numbers.data()), numbers.size_bytes()});
    std::ranges::fill(numbers, 0);
    for (const std::vector<char>& bytes : all) {
      ASSERT_EQ(bytes.size(), numbers.size_bytes());
      const auto* summands = reinterpret_cast<const float*>(bytes.data());
      for (float& sum : numbers) sum += *summands++;
    }
  }

  void broadcast(std::span<char> bytes) override {
    const std::vector<char> root = fromAll(bytes)[0];
    ASSERT_EQ(root.size(), bytes.size());
    std::ranges::copy(root, bytes.begin());
  }

  void allGather(std::span<const char> own, std::span<char> all) override {
    auto next = all.begin();
    for (const std::vector<char>& bytes : fromAll(own)) {
      ASSERT_EQ(bytes.size(), own.size());
      next = std::ranges::copy(bytes, next).out;
    }
  }

  void allToAll(std::span<const std::span<const char>> to,
                std::span<std::vector<char>> from) override {
    EXPECT_FALSE(isInCall_.exchange(true)) << "MPI allows one thread at a time";
    world_.outboxes[rank_] = to;
    world_.barrier.arrive_and_wait();
    for (int sender = 0; sender < worldSize(); ++sender) {
      const std::span<const char> bytes = world_.outboxes[sender][rank_];
      from[sender].assign(bytes.begin(), bytes.end());
    }
    world_.barrier.arrive_and_wait();
    isInCall_ = false;
  }

  bool allHaveFailed(std::chrono::milliseconds timeout) override {
    std::unique_lock lock(world_.mutex);
    ++world_.failures;
    world_.failuresChanged.notify_all();
    return world_.failuresChanged.wait_for(lock, timeout,
                                           [&] { return world_.failures == worldSize(); });
  }
  void abort() override { ADD_FAILURE() << "rank " << rank_ << " aborted the job"; }
  void finalize() override { isFinalized = true; }

  int allReduces = 0;
  bool isFinalized = false;

 private:
  std::vector<std::vector<char>> fromAll(std::span<const char> own) {
    std::vector<std::vector<char>> all(worldSize());
    allToAll(std::vector(worldSize(), own), all);
    return all;
  }

  World& world_;
  int rank_;
  std::atomic<bool> isInCall_ = false;
};

/// Calls `body(Communicator, ThreadTransport&)` on a thread for each rank, and waits for them. An
/// exception that escapes ends the process, since the other ranks would wait forever.
template <class Body>
void runRanks(int worldSize, const Body& body) {
  ThreadTransport::World world(worldSize);
  std::vector<std::jthread> threads;
  threads.reserve(worldSize);
  for (int rank = 0; rank < worldSize; ++rank) {
    threads.push_back(threadWithoutSignals([&, rank] {
      SCOPED_TRACE(fmt::format("rank {} of {}", rank, worldSize));
      ThreadTransport transport(world, rank);
      body(Communicator(transport), transport);
    }));
  }
}

}  // namespace paddle
