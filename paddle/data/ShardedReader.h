#pragma once

#include <algorithm>

#include "paddle/data/Reader.h"

namespace paddle {

/// One rank's part of another reader's samples, which are dealt to the ranks in runs of
/// `runLength`. The reader must give the same samples, in the same order, on every rank.
class ShardedReader : public Reader {
 public:
  ShardedReader(std::unique_ptr<Reader> reader, Partition share, int64_t runLength)
      : reader_(std::move(reader)), share_(share), runLength_(runLength) {}

  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override {
    dealt_ = 0;
    reader_->start(interleaveSeed, state);
  }

  std::shared_ptr<const SampleBlock> read() override {
    const std::shared_ptr<const SampleBlock> all = reader_->read();
    if (!all) return nullptr;
    auto own = std::make_shared<SampleBlock>();
    for (const Column& column : all->columns) own->columns.push_back({.type = column.type});
    for (int32_t sample = 0; sample < all->size(); ++sample) {
      if (dealt_++ / runLength_ % share_.count != share_.index) continue;
      for (size_t slot = 0; slot < own->columns.size(); ++slot)
        own->columns[slot].append(all->columns[slot], sample);
      own->entries.push_back(all->entries[sample]);
      own->numbers.push_back(all->numbers[sample]);
      own->weights.push_back(all->weights[sample]);
    }
    return own;
  }

  std::optional<int64_t> startNextGroup() override {
    const std::optional<int64_t> all = reader_->startNextGroup();
    if (!all) return std::nullopt;
    return ownAmongFirst(dealt_ + *all) - ownAmongFirst(dealt_);
  }

  std::vector<Type> slots() const override { return reader_->slots(); }
  PoolPolicy policy() const override { return reader_->policy(); }
  std::string finalState() const override { return reader_->finalState(); }

 private:
  int64_t ownAmongFirst(int64_t samples) const {
    const int64_t round = runLength_ * share_.count;
    return samples / round * runLength_ +
           std::clamp<int64_t>(samples % round - share_.index * runLength_, 0, runLength_);
  }

  std::unique_ptr<Reader> reader_;
  Partition share_;
  int64_t runLength_;
  int64_t dealt_ = 0;
};

}  // namespace paddle
