// No status is checked: MPI's default error handler ends the job with a message.

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <thread>

#include "paddle/base/Error.h"
#include "paddle/distributed/Transport.h"

namespace paddle {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Calls `send(pointer, count)` for pieces whose length fits MPI's int.
template <class T, class Send>
void forEachMessage(std::span<T> items, const Send& send) {
  constexpr size_t kMaxCount = size_t{1} << 28;
  for (size_t at = 0; at < items.size(); at += kMaxCount)
    send(items.data() + at, static_cast<int>(std::min(kMaxCount, items.size() - at)));
}

/// Waits for a request, and returns false on a timeout. MPI_Wait would spin on a core while another
/// rank reads data or saves. This sleeps instead, for a tenth of the time that it has waited so
/// far.
bool await(MPI_Request request, Clock::duration timeout = Clock::duration::max()) {
  const Clock::time_point start = Clock::now();
  for (int isDone = 0;;) {
    MPI_Test(&request, &isDone, MPI_STATUS_IGNORE);
    if (isDone) return true;
    const Clock::duration waited = Clock::now() - start;
    if (waited > timeout) return false;
    if (waited > 1ms) std::this_thread::sleep_for(std::min<Clock::duration>(waited / 10, 10ms));
  }
}

class Mpi : public Transport {
 public:
  Mpi() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
    if (granted < MPI_THREAD_SERIALIZED) fail("this MPI was built without support for threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &worldSize_);
    MPI_Comm_dup(MPI_COMM_WORLD, &failures_);

    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &localRank_);
    MPI_Comm_free(&machine);
  }

  int rank() const override { return rank_; }
  int worldSize() const override { return worldSize_; }
  int localRank() const override { return localRank_; }

  void allReduce(std::span<float> numbers) override {
    forEachMessage(numbers, [](float* chunk, int count) {
      MPI_Allreduce(MPI_IN_PLACE, chunk, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    });
  }

  void broadcast(std::span<char> bytes) override {
    forEachMessage(bytes, [](char* chunk, int count) {
      MPI_Bcast(chunk, count, MPI_BYTE, 0, MPI_COMM_WORLD);
    });
  }

  void allGather(std::span<const char> own, std::span<char> all) override {
    const int count = static_cast<int>(own.size());
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, MPI_COMM_WORLD,
                   &request);
    await(request);
  }

  void allToAll(std::span<const std::span<const char>> to,
                std::span<std::vector<char>> from) override {
    sizesOut_.clear();
    for (const std::span<const char> bytes : to) sizesOut_.push_back(bytes.size());
    sizesIn_.resize(worldSize_);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ialltoall(sizesOut_.data(), 1, MPI_UINT64_T, sizesIn_.data(), 1, MPI_UINT64_T,
                  MPI_COMM_WORLD, &request);
    await(request);

    requests_.clear();
    for (int other = 0; other < worldSize_; ++other) {
      from[other].resize(sizesIn_[other]);
      forEachMessage(std::span(from[other]), [&](char* chunk, int count) {
        MPI_Irecv(chunk, count, MPI_BYTE, other, 0, MPI_COMM_WORLD, &requests_.emplace_back());
      });
    }
    for (int step = 1; step <= worldSize_; ++step) {
      const int other = (rank_ + step) % worldSize_;  // Staggered, to spread the load.
      forEachMessage(to[other], [&](const char* chunk, int count) {
        MPI_Isend(chunk, count, MPI_BYTE, other, 0, MPI_COMM_WORLD, &requests_.emplace_back());
      });
    }
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

  bool allHaveFailed(std::chrono::milliseconds timeout) override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(failures_, &request);
    return await(request, timeout);
  }

  void abort() override { MPI_Abort(MPI_COMM_WORLD, 1); }
  void finalize() override { MPI_Finalize(); }

 private:
  int rank_ = 0;
  int worldSize_ = 1;
  int localRank_ = 0;
  MPI_Comm failures_ =
      MPI_COMM_NULL;  // Separate, so that its barrier never matches a call of training.
  std::vector<uint64_t> sizesOut_;
  std::vector<uint64_t> sizesIn_;
  std::vector<MPI_Request> requests_;
};

}  // namespace
}  // namespace paddle

paddle::Transport* paddleTransport() {
  static paddle::Mpi mpi;
  return &mpi;
}
