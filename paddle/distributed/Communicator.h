#pragma once

#include <exception>
#include <functional>
#include <string>

#include "paddle/base/Error.h"
#include "paddle/base/Range.h"
#include "paddle/distributed/MessageBuffer.h"
#include "paddle/distributed/Transport.h"

namespace paddle {

/// An error that all ranks throw at the same point, so that they are still in step.
class CollectiveError : public Error {
 public:
  using Error::Error;
};

/// A handle on the processes that train together: the ranks. By default there is only this one.
/// Whatever involves the others must be called by all of them, in the same order.
class Communicator {
 public:
  /// Those that mpirun or srun has started. Without a launcher, MPI is not even loaded.
  static Communicator init();

  bool isLaunched() const { return transport_ != nullptr; }
  int rank() const { return transport_ ? transport_->rank() : 0; }
  int worldSize() const { return transport_ ? transport_->worldSize() : 1; }
  int localRank() const { return transport_ ? transport_->localRank() : 0; }
  Partition partition() const { return {rank(), worldSize()}; }
  bool isSingleRank() const { return worldSize() == 1; }
  /// Rank 0 logs and writes files.
  bool isRoot() const { return rank() == 0; }

  // ---- Moving data

  void allReduce(std::span<float> numbers) const;

  /// From rank 0.
  template <class T>
  void broadcast(std::span<T> items) const {
    if (!isSingleRank())
      transport_->broadcast({reinterpret_cast<char*>(items.data()), items.size_bytes()});
  }

  /// Each rank's item.
  template <class T>
  std::vector<T> allGather(const T& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(worldSize(), own);
    if (isSingleRank()) return all;
    transport_->allGather({reinterpret_cast<const char*>(&own), sizeof(T)},
                          {reinterpret_cast<char*>(all.data()), all.size() * sizeof(T)});
    return all;
  }

  std::vector<MessageBuffer> allGatherBytes(std::span<const char> own) const;
  /// The same, but the result is empty on all ranks except 0.
  std::vector<MessageBuffer> gatherBytes(std::span<const char> own) const;
  /// Sends `to[r]` to rank r, and sets `from[r]` to what that rank sent here.
  void allToAll(const std::vector<MessageBuffer>& to, std::vector<MessageBuffer>& from) const;

  // ---- Staying in step

  /// Does work that involves no other rank, and returns each rank's `result` as it is afterwards.
  /// If the work fails or is interrupted anywhere, all ranks throw CollectiveError or Interrupted.
  template <class T>
  std::vector<T> runOnAllRanks(const std::function<void()>& work, const T& result) const {
    struct Report {
      T result;
      bool hasMishap;
    };
    const std::exception_ptr mishap = attempt(work);
    std::vector<T> results;
    for (const Report& report : allGather(Report{result, mishap != nullptr})) {
      if (report.hasMishap) throwEverywhere(mishap);
      results.push_back(report.result);
    }
    return results;
  }
  void runOnAllRanks(const std::function<void()>& work) const { runOnAllRanks(work, 0); }

  /// Whether every rank is known to have thrown this.
  bool isCollective(const Error& error) const;

  /// Refuses unless all ranks have rank 0's facts, and quotes the first that differs.
  void requireSame(const std::vector<std::string>& facts) const;

  // ---- Ending

  void finalize() const;
  /// Prints the error, once if all ranks have it, and sees to it that they all end.
  void finalizeWithError(const Error& error) const;

 private:
  std::vector<MessageBuffer> exchangeViews(const std::vector<std::span<const char>>& to) const;
  std::exception_ptr attempt(const std::function<void()>& work) const;
  [[noreturn]] void throwEverywhere(const std::exception_ptr& mishap) const;
  /// Of the ranks' messages, the first that is not empty. It names its rank unless all agree.
  std::string firstMessage(std::string_view own) const;

  Transport* transport_ = nullptr;
};

}  // namespace paddle
