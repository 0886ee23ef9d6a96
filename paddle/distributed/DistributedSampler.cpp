#include "paddle/distributed/DistributedSampler.h"

#include "paddle/base/Random.h"

namespace paddle {

bool DistributedSampler::isSameOnAllRanks(const std::vector<std::string>& list) const {
  RandomKey digest;
  for (const std::string& entry : list) digest = digest[entry];
  return std::ranges::count(communicator_.allGather(digest.bits()), digest.bits()) ==
         communicator_.worldSize();
}

bool DistributedSampler::readOnAllRanks(const std::function<void()>& read, Batch& batch) const {
  struct Part {
    int64_t samples = 0;
    int64_t size = 0;
  } own;
  const std::vector<Part> parts = communicator_.runOnAllRanks(
      [&] {
        read();
        own = {std::ssize(batch.samples), batch.size};
      },
      own);

  Part whole;
  for (int rank = 0; rank < communicator_.worldSize(); ++rank) {
    if (rank == communicator_.rank()) batch.firstSample = whole.samples;
    whole.samples += parts[rank].samples;
    whole.size += parts[rank].size;
  }
  batch.sizeElsewhere = whole.size - batch.size;
  return whole.samples > 0;
}

}  // namespace paddle
