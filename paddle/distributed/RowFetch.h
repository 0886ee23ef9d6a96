#pragma once

#include "paddle/distributed/Communicator.h"
#include "paddle/machine/Program.h"

namespace paddle {

/// Before a batch, asks the owners for the rows of sharded tables that it names, and answers the
/// other ranks' requests. All tables share the two rounds of messages.
class RowFetch {
 public:
  RowFetch(Communicator communicator, const Program& program, Parameters& parameters);

  void fetchFor(const Batch& batch);

 private:
  struct Table {
    Parameter* parameter;
    std::vector<int> slots;  // Those that name its rows.
    DeviceArray<int32_t> askedRows;
    DeviceArray<float> askedValues;
  };

  static void listRows(const Table& table, const Batch& batch);
  void ask(const Parameter& table);
  static void answer(Table& table, std::span<const int32_t> rows, MessageBuffer& reply);
  void store(Parameter& table, std::vector<parcel::Reader>& replies) const;

  Communicator communicator_;
  std::vector<Table> tables_;
  std::vector<std::vector<int32_t>> wanted_;  // From each rank, by their numbers there.
  std::vector<MessageBuffer> outgoing_;
  std::vector<MessageBuffer> incoming_;
};

}  // namespace paddle
