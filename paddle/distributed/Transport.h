#pragma once

#include <chrono>
#include <span>
#include <vector>

namespace paddle {

/// What MPI does for us. It is a library of its own, so that one machine needs no MPI. One thread
/// at a time may call it, and all ranks must make the same calls in the same order.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int worldSize() const = 0;
  /// Among the ranks that share this machine.
  virtual int localRank() const = 0;

  /// Replaces the numbers by their sums over all ranks.
  virtual void allReduce(std::span<float> numbers) = 0;
  /// From rank 0 to the others.
  virtual void broadcast(std::span<char> bytes) = 0;
  /// Fills `all` with each rank's `own`, which are equally long.
  virtual void allGather(std::span<const char> own, std::span<char> all) = 0;
  /// Sends `to[r]` to rank r, and sets `from[r]` to what that rank sent here.
  virtual void allToAll(std::span<const std::span<const char>> to,
                        std::span<std::vector<char>> from) = 0;

  /// For a rank that has failed, and may be out of step: whether all others call this in time.
  virtual bool allHaveFailed(std::chrono::milliseconds patience) = 0;
  /// Ends every rank with status 1.
  virtual void abort() = 0;
  /// The last call of an orderly end.
  virtual void finalize() = 0;
};

}  // namespace paddle

/// The one symbol that the library exports. It starts MPI.
extern "C" paddle::Transport* paddleTransport();
