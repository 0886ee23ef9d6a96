#pragma once

#include "paddle/distributed/Communicator.h"
#include "paddle/parameter/Gradient.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Sums sparse gradients over the ranks. A rank coalesces the rows that it has touched, and sends
/// each to its owner if the parameter is sharded, and otherwise to all ranks. That takes one
/// all-to-all for all parameters together.
class SparseGradExchange {
 public:
  /// `indices` are those of the parameters to exchange.
  SparseGradExchange(Communicator communicator, const Parameters& parameters,
                     std::vector<int> indices, Workers& workers);

  bool hasParameters() const { return !indices_.empty(); }
  bool hasRowsIn(std::span<const Gradients> replicas) const;
  /// Afterwards the first replica has the sparse rows of all ranks, in rank order, and the others
  /// none.
  void run(std::span<Gradients> replicas);

 private:
  /// The coalesced rows of one WorkerSlot, and its working memory.
  struct SlotRows {
    explicit SlotRows(Device& device) : coalescer(device) {}

    MessageBuffer packed;  // For each parameter: its index, the row ids, and their sums.
    std::vector<SparseRowGrad> parts;
    RowCoalescer coalescer;
  };

  void coalesce(size_t slot, int index, std::span<const Gradients> replicas);
  void route(int index, std::span<const int32_t> rows, std::span<const float> sums);
  void receive(Gradients& gradients) const;

  Communicator communicator_;
  const Parameters& parameters_;
  std::vector<int> indices_;
  Workers& workers_;
  std::vector<SlotRows> slotRows_;
  std::vector<std::vector<int32_t>> rowsByOwner_;
  std::vector<MessageBuffer> outgoing_;
  std::vector<MessageBuffer> incoming_;
};

}  // namespace paddle
