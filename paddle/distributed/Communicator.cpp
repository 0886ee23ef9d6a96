#include "paddle/distributed/Communicator.h"

#include <cstdio>
#include <cstdlib>

#include "paddle/base/Interrupt.h"
#include "paddle/base/Library.h"

namespace paddle {
namespace {

/// How long a rank that has failed waits to see if the others fail too.
constexpr std::chrono::milliseconds kFailureTimeout(2000);

constexpr const char* kMpiLibrary = "libpaddle_mpi.so";

/// Set by Open MPI's mpirun, by launchers that speak PMIx, and by those that speak PMI.
constexpr const char* kRankVariables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};

void printError(const std::string& message) {
  std::fprintf(stderr, "ERROR: %s\n", message.c_str());
}

}  // namespace

Communicator Communicator::init() {
  const auto* variable = std::ranges::find_if(
      kRankVariables, [](const char* name) { return std::getenv(name) != nullptr; });
  if (variable == std::end(kRankVariables)) return {};
  if (!canLoad(kMpiLibrary)) {
    fail(
        "an MPI launcher has started this ({} is set), but {}. Install MPI (on Debian, "
        "libopenmpi-dev) and build again",
        *variable, dlerror());
  }
  const Communicator communicator(
      *loadFunction<decltype(paddleTransport)>(kMpiLibrary, "paddleTransport")());
  if (const std::string given = std::getenv(*variable);
      given != std::to_string(communicator.rank())) {
    fail("{} is {}, but MPI says that this is rank {} of {}; is the launcher that of another MPI?",
         *variable, given, communicator.rank(), communicator.worldSize());
  }
  return communicator;
}

void Communicator::allReduce(std::span<float> numbers) const {
  if (!isSingleRank()) transport_->allReduce(numbers);
}

std::vector<MessageBuffer> Communicator::allToAllViews(
    const std::vector<std::span<const char>>& to) const {
  if (isSingleRank()) return {MessageBuffer(to[0].begin(), to[0].end())};
  std::vector<MessageBuffer> from(worldSize());
  transport_->allToAll(to, from);
  return from;
}

std::vector<MessageBuffer> Communicator::allGatherBytes(std::span<const char> own) const {
  return allToAllViews(std::vector(worldSize(), own));
}

std::vector<MessageBuffer> Communicator::gatherBytes(std::span<const char> own) const {
  std::vector<std::span<const char>> to(worldSize());
  to[0] = own;
  std::vector<MessageBuffer> from = allToAllViews(to);
  if (!isRoot()) from.clear();
  return from;
}

void Communicator::allToAll(const std::vector<MessageBuffer>& to,
                            std::vector<MessageBuffer>& from) const {
  from.resize(worldSize());
  transport_->allToAll(std::vector<std::span<const char>>(to.begin(), to.end()), from);
}

std::exception_ptr Communicator::catchFailure(const std::function<void()>& work) const {
  try {
    work();
    return nullptr;
  } catch (const Error&) {
    if (isSingleRank()) throw;
    return std::current_exception();
  } catch (const Interrupted&) {
    if (isSingleRank()) throw;
    return std::current_exception();
  }
}

void Communicator::throwOnAllRanks(const std::exception_ptr& failure) const {
  std::string message;
  int signal = 0;
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Error& error) {
    message = error.what();
  } catch (const Interrupted& interrupted) {
    signal = interrupted.signal;
  }
  if (const std::string first = firstMessage(message); !first.empty()) throw CollectiveError(first);
  throw Interrupted(std::ranges::max(allGather(signal)));
}

std::string Communicator::firstMessage(std::string_view own) const {
  const std::vector<MessageBuffer> all = allGatherBytes(own);
  const auto first = std::ranges::find_if_not(all, &MessageBuffer::empty);
  if (first == all.end()) return "";
  std::string message(first->begin(), first->end());
  if (std::ranges::count(all, *first) == worldSize()) return message;
  return fmt::format("rank {}: {}", first - all.begin(), message);
}

bool Communicator::isCollective(const Error& error) const {
  return isSingleRank() || dynamic_cast<const CollectiveError*>(&error);
}

void Communicator::requireSame(const std::vector<std::string>& lines) const {
  if (isSingleRank()) return;
  MessageBuffer rootLines;
  for (const std::string& line : lines) message::put(rootLines, line);
  size_t size = rootLines.size();
  broadcast(std::span(&size, 1));
  rootLines.resize(size);
  broadcast(std::span(rootLines));

  runOnAllRanks([&] {
    constexpr std::string_view kNothing = "nothing more";
    message::Reader reader(rootLines);
    for (size_t i = 0; i < lines.size() || !reader.isDone(); ++i) {
      const std::span<const char> next = reader.isDone() ? kNothing : reader.take<char>();
      const std::string_view theirs(next.data(), next.size());
      const std::string_view ours = i < lines.size() ? lines[i] : kNothing;
      if (ours != theirs)
        fail("the ranks must agree, but this one has\n  {}\nwhere rank 0 has\n  {}", ours, theirs);
    }
  });
}

void Communicator::finalize() const {
  if (transport_) transport_->finalize();
}

void Communicator::finalizeWithError(const Error& error) const {
  if (isCollective(error) || transport_->allHaveFailed(kFailureTimeout)) {
    const std::string message = firstMessage(error.what());
    if (isRoot()) printError(message);
    return finalize();
  }
  printError(fmt::format("rank {}: {}", rank(), error.what()));
  transport_->abort();
}

}  // namespace paddle
