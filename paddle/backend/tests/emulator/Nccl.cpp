// NCCL among the GPUs of one process.

#if __has_include(<nccl.h>)

#include <nccl.h>

#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include <utility>

#include "paddle/backend/tests/emulator/Emulator.h"

using namespace paddle::emulator;

struct ncclComm {
  int gpu;
  int rank;
  int ranks;
};

namespace {

constexpr int kAllReduce = -1;

/// One rank's call of a collective operation.
struct Call {
  void* data;
  size_t bytes;
  int root;
  cudaStream_t stream;
  int ranks;
};

thread_local std::map<int, std::vector<Call>> group;  // By rank.

ncclResult_t addToGroup(const void* from, void* to, size_t bytes, int root, ncclComm_t rank,
                        cudaStream_t stream) {
  const auto held = lock();
  require(from == to, "only collectives in place are emulated");
  require(gpuOf(stream) == rank->gpu && (bytes == 0 || ownerOf(to, bytes) == rank->gpu),
          "NCCL is given another GPU's stream or memory");
  group[rank->rank].push_back({to, bytes, root, stream, rank->ranks});
  return ncclSuccess;
}

void runCollective(const std::vector<Call>& calls) {
  const Call& source = calls[std::max(calls[0].root, 0)];
  for (const Call& other : calls) {
    if (source.root != kAllReduce || &other == &source) continue;
    for (size_t i = 0; i < source.bytes / sizeof(float); ++i)
      static_cast<float*>(source.data)[i] += static_cast<float*>(other.data)[i];
  }
  for (const Call& other : calls) {
    if (&other != &source) std::memcpy(other.data, source.data, source.bytes);
  }
}

/// The first stream to reach the operation brings the others up to it, and runs it.
void enqueueCollective(const std::vector<Call>& calls) {
  std::vector<Work> arrivals;
  for (const Call& call : calls) {
    require(call.bytes == calls[0].bytes && call.root == calls[0].root,
            "ranks disagree about a collective");
    arrivals.push_back(completionOf(call.stream));
  }
  const auto hasRun = std::make_shared<bool>(!setting("DRY").empty());
  for (const Call& call : calls) {
    enqueue(call.stream, [=] {
      if (std::exchange(*hasRun, true)) return;
      for (const Work& arrive : arrivals) arrive();
      runCollective(calls);
    });
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char* ncclGetErrorString(ncclResult_t) { return "NCCL between processes is not emulated"; }
ncclResult_t ncclGetUniqueId(ncclUniqueId*) { return ncclInvalidUsage; }
ncclResult_t ncclCommInitRank(ncclComm_t*, int, ncclUniqueId, int) { return ncclInvalidUsage; }

ncclResult_t ncclCommInitAll(ncclComm_t* ranks, int count, const int* gpus) {
  const char* nvls = std::getenv("NCCL_NVLS_ENABLE");
  require(nvls && std::string_view(nvls) == "0", "NVLS is on, and its sums are not repeatable");
  for (int i = 0; i < count; ++i) ranks[i] = new ncclComm{gpus[i], i, count};
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t rank) {
  delete rank;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() { return ncclSuccess; }

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t, ncclRedOp_t,
                           ncclComm_t rank, cudaStream_t stream) {
  return addToGroup(from, to, count * sizeof(float), kAllReduce, rank, stream);
}

ncclResult_t ncclBroadcast(const void* from, void* to, size_t bytes, ncclDataType_t, int root,
                           ncclComm_t rank, cudaStream_t stream) {
  return addToGroup(from, to, bytes, root, rank, stream);
}

ncclResult_t ncclGroupEnd() {
  const auto held = lock();
  const std::map<int, std::vector<Call>> byRank = std::exchange(group, {});
  if (byRank.empty()) return ncclSuccess;
  const std::vector<Call>& first = byRank.begin()->second;
  require(std::ssize(byRank) == first[0].ranks, "a rank is missing from a collective");
  trace(first[0].root == kAllReduce ? "allreduce" : "broadcast");
  for (size_t i = 0; i < first.size(); ++i) {
    std::vector<Call> calls;
    calls.reserve(byRank.size());
    for (const auto& [rank, own] : byRank) calls.push_back(own.at(i));
    enqueueCollective(calls);
  }
  return ncclSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif
