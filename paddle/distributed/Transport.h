#pragma once

#include <chrono>
#include <span>
#include <vector>

namespace paddle {

/// The interface to MPI. Its implementation is a library of its own, so that one machine needs no
/// MPI. One thread at a time may call it, and all ranks must make the same calls in the same order.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int worldSize() const = 0;
  /// The rank among those on this machine.
  virtual int localRank() const = 0;

  /// Sums over all ranks, in place.
  virtual void allReduce(std::span<float> numbers) = 0;
  /// From rank 0 to the others.
  virtual void broadcast(std::span<char> bytes) = 0;
  /// Fills `all` with each rank's `own`, which are equally long.
  virtual void allGather(std::span<const char> own, std::span<char> all) = 0;
  /// Sends `to[r]` to rank r, and sets `from[r]` to what that rank sent here.
  virtual void allToAll(std::span<const std::span<const char>> to,
                        std::span<std::vector<char>> from) = 0;

  /// A barrier for ranks that have failed at any point. Returns whether all reach it in time.
  virtual bool allHaveFailed(std::chrono::milliseconds timeout) = 0;
  /// Ends every rank with status 1.
  virtual void abort() = 0;
  /// The last call of an orderly end.
  virtual void finalize() = 0;
};

}  // namespace paddle

/// The one symbol that the library exports. It starts MPI.
extern "C" paddle::Transport* paddleTransport();
