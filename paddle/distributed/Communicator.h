#pragma once

#include <exception>
#include <functional>
#include <string>

#include "paddle/base/Error.h"
#include "paddle/base/Range.h"
#include "paddle/distributed/MessageBuffer.h"
#include "paddle/distributed/Transport.h"

namespace paddle {

/// An error that all ranks throw at the same point, so that collective calls still match up.
class CollectiveError : public Error {
 public:
  using Error::Error;
};

/// The group of processes (ranks) that train together, and their collectives: all-reduce,
/// broadcast, all-gather and all-to-all. It is a cheap handle, and by default has a single rank.
/// All ranks must make the same collective calls in the same order.
class Communicator {
 public:
  Communicator() = default;
  /// The transport must outlive all copies.
  explicit Communicator(Transport& transport) : transport_(&transport) {}

  /// The ranks that mpirun or srun has started. Without a launcher, MPI is not even loaded.
  static Communicator init();

  bool isLaunched() const { return transport_ != nullptr; }
  int rank() const { return transport_ ? transport_->rank() : 0; }
  int worldSize() const { return transport_ ? transport_->worldSize() : 1; }
  int localRank() const { return transport_ ? transport_->localRank() : 0; }
  Partition partition() const { return {rank(), worldSize()}; }
  bool isSingleRank() const { return worldSize() == 1; }
  /// Rank 0 logs and writes files.
  bool isRoot() const { return rank() == 0; }

  // ---- Collectives

  /// Sums over all ranks, in place.
  void allReduce(std::span<float> numbers) const;

  /// From rank 0.
  template <class T>
  void broadcast(std::span<T> items) const {
    if (!isSingleRank())
      transport_->broadcast({reinterpret_cast<char*>(items.data()), items.size_bytes()});
  }

  /// Returns every rank's item, in rank order.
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

  // ---- Errors and checks on all ranks

  /// Runs `work`, which must make no collective call, and then all-gathers `result`. If the work
  /// fails or is interrupted on any rank, all throw CollectiveError or Interrupted.
  template <class T>
  std::vector<T> runOnAllRanks(const std::function<void()>& work, const T& result) const {
    struct Report {
      T result;
      bool hasFailed;
    };
    const std::exception_ptr failure = catchFailure(work);
    std::vector<T> results;
    for (const Report& report : allGather(Report{result, failure != nullptr})) {
      if (report.hasFailed) throwOnAllRanks(failure);
      results.push_back(report.result);
    }
    return results;
  }
  void runOnAllRanks(const std::function<void()>& work) const { runOnAllRanks(work, 0); }

  /// Whether every rank is known to have thrown this.
  bool isCollective(const Error& error) const;

  /// Fails on all ranks unless they all have rank 0's lines, and quotes the first that differs.
  void requireSame(const std::vector<std::string>& lines) const;

  // ---- Shutdown

  void finalize() const;
  /// Prints the error, only once if all ranks have it, and ends them all.
  void finalizeWithError(const Error& error) const;

 private:
  std::vector<MessageBuffer> allToAllViews(const std::vector<std::span<const char>>& to) const;
  std::exception_ptr catchFailure(const std::function<void()>& work) const;
  [[noreturn]] void throwOnAllRanks(const std::exception_ptr& failure) const;
  /// Of the ranks' messages, the first that is not empty. It names its rank unless all agree.
  std::string firstMessage(std::string_view own) const;

  Transport* transport_ = nullptr;
};

}  // namespace paddle
