#include "paddle/distributed/CollectiveFile.h"

#include "paddle/parameter/ParameterFile.h"

namespace paddle {
namespace {

/// What rank 0 gathers at a time.
constexpr int64_t kGatheredBytes = 4 << 20;

}  // namespace

CollectiveFile::CollectiveFile(Communicator communicator, const Path& path)
    : communicator_(communicator) {
  if (communicator.isRoot()) file_ = File::create(path);
}

void CollectiveFile::writeValues(const Parameter& parameter) {
  if (!parameter.isSharded()) {
    if (file_) paddle::writeValues(*file_, parameter);
    return;
  }
  forEachChunk({0, parameter.size()},
               [&](Range chunk) { requireFiniteToSave(parameter, parameter.values(chunk)); });
  if (file_) writeHeader(*file_, parameter);
  writeArray(parameter, parameter.buffer(PARAMETER_VALUE), parameter.size() * sizeof(float));
}

void CollectiveFile::writeArray(const Parameter& parameter, const void* array, size_t bytes) {
  if (!parameter.isSharded()) {
    if (file_) paddle::writeArray(*file_, parameter.device(), array, bytes);
    return;
  }
  const int ranks = communicator_.worldSize();
  const int64_t rowBytes = static_cast<int64_t>(bytes) / parameter.rows();
  const int64_t rowsEach = std::max<int64_t>(1, kGatheredBytes / ranks / rowBytes);
  for (int64_t first = 0; first * ranks < parameter.globalRows(); first += rowsEach) {
    const int64_t rowsHere = std::min(rowsEach, parameter.rows() - first);
    const std::vector<MessageBuffer> shards = communicator_.gatherBytes(
        toHost(parameter.device(), static_cast<const char*>(array) + first * rowBytes,
               rowsHere * rowBytes));
    if (!file_) continue;
    for (size_t at = 0; at < shards[0].size(); at += rowBytes) {
      for (const MessageBuffer& shard : shards) {
        if (at < shard.size()) file_->write(std::span(shard).subspan(at, rowBytes));
      }
    }
  }
}

void CollectiveFile::writeInRankOrder(std::span<const char> own) {
  for (int rank = 0; rank < communicator_.worldSize(); ++rank) {
    const std::vector<MessageBuffer> all =
        communicator_.gatherBytes(rank == communicator_.rank() ? own : own.first(0));
    if (file_) file_->write(std::span(all[rank]));
  }
}

void CollectiveFile::sync() {
  if (file_) file_->sync();
}

}  // namespace paddle
