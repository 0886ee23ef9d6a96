#pragma once

#include "paddle/distributed/Communicator.h"
#include "paddle/parameter/Gradient.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Adds up the ranks' gradients of tables. A rank sends each row that it has touched once: to its
/// owner if the table is sharded, and otherwise to everyone. All tables share one round of
/// messages.
class SparseGradExchange {
 public:
  /// `tables` are indices of parameters.
  SparseGradExchange(Communicator communicator, const Parameters& parameters,
                     std::vector<int> tables, Workers& workers);

  bool hasTables() const { return !tables_.empty(); }
  bool hasRowsIn(std::span<const Gradients> threads) const;
  /// Afterwards the first thread has the terms of all ranks, in rank order, and the others none.
  void sum(std::span<Gradients> threads);

 private:
  /// What one of the workers' seats has merged, and its working memory.
  struct Merger {
    explicit Merger(Device& device) : count(device, 1), rows(device), sums(device) {}

    MessageBuffer merged;  // For each table: its index, rows, and their sums.
    std::vector<SparseRowGrad> terms;
    DeviceArray<int32_t> count;
    DeviceArray<int32_t> rows;
    DeviceArray<float> sums;
  };

  void merge(size_t seat, int table, std::span<const Gradients> threads);
  void address(int table, std::span<const int32_t> rows, std::span<const float> sums);
  void receive(Gradients& gradients) const;

  Communicator communicator_;
  const Parameters& parameters_;
  std::vector<int> tables_;
  Workers& workers_;
  std::vector<Merger> mergers_;
  std::vector<std::vector<int32_t>> rowsByOwner_;
  std::vector<MessageBuffer> outgoing_;
  std::vector<MessageBuffer> incoming_;
};

}  // namespace paddle
