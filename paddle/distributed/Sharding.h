#pragma once

#include <map>
#include <string>

#include "paddle/distributed/Communicator.h"
#include "paddle/machine/Program.h"

// Embedding tables that are sharded by row over the ranks: row r is row r / worldSize of rank
// r % worldSize.

namespace paddle {

/// This rank's shard of each parameter that can be sharded: it has sparse_remote_update, and the
/// rows that a batch reads are known from its slots alone.
std::map<std::string, Partition> chooseShards(const ModelConfig& model, Partition rank);

/// Before a batch, fetches the rows of sharded parameters that it reads from their owners, and
/// serves the other ranks' requests. That takes two all-to-alls for all parameters together.
class ShardedRowFetch {
 public:
  ShardedRowFetch(Communicator communicator, const Program& program, Parameters& parameters);

  void fetchFor(const Batch& batch);

 private:
  struct Shard {
    Parameter* parameter;
    std::vector<int> slots;  // Those whose ids index it.
    DeviceArray<int32_t> requestedRows;
    DeviceArray<float> requestedValues;
  };

  static void listRows(const Shard& shard, const Batch& batch);
  void request(const Parameter& parameter);
  static void serve(Shard& shard, std::span<const int32_t> rows, MessageBuffer& reply);
  void store(Parameter& parameter, std::vector<message::Reader>& replies) const;

  Communicator communicator_;
  std::vector<Shard> shards_;
  std::vector<std::vector<int32_t>> requests_;  // For each rank, by local row id.
  std::vector<MessageBuffer> outgoing_;
  std::vector<MessageBuffer> incoming_;
};

}  // namespace paddle
