#pragma once

#include <algorithm>

#include "paddle/data/DatasetReader.h"

namespace paddle {

/// The base of a reader that transforms another's blocks. It forwards everything but `read`.
class ReaderWrapper : public DatasetReader {
 public:
  explicit ReaderWrapper(std::unique_ptr<DatasetReader> reader) : reader_(std::move(reader)) {}

  std::vector<TensorType> slots() const override { return reader_->slots(); }
  LoaderOptions options() const override { return reader_->options(); }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override {
    reader_->start(interleaveSeed, state);
  }
  std::optional<int64_t> startNextGroup() override { return reader_->startNextGroup(); }
  void logWarnings() override { reader_->logWarnings(); }
  std::string finalState() const override { return reader_->finalState(); }

 protected:
  std::unique_ptr<DatasetReader> reader_;
};

/// One rank's shard of a dataset. Samples go to the ranks round-robin, in runs of `runLength`. The
/// wrapped reader must give the same samples, in the same order, on every rank.
class ShardedReader : public ReaderWrapper {
 public:
  ShardedReader(std::unique_ptr<DatasetReader> reader, Partition shard, int64_t runLength)
      : ReaderWrapper(std::move(reader)), shard_(shard), runLength_(runLength) {}

  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override {
    samplesSeen_ = 0;
    reader_->start(interleaveSeed, state);
  }

  SharedBlock read() override {
    const SharedBlock all = reader_->read();
    if (!all) return nullptr;
    auto own = std::make_shared<SampleBlock>();
    for (const HostTensor& column : all->slots) own->slots.push_back({.type = column.type});
    for (int32_t sample = 0; sample < all->size(); ++sample) {
      if (samplesSeen_++ / runLength_ % shard_.count != shard_.index) continue;
      for (size_t slot = 0; slot < own->slots.size(); ++slot)
        own->slots[slot].append(all->slots[slot], sample);
      own->entries.push_back(all->entries[sample]);
      own->numbers.push_back(all->numbers[sample]);
      own->weights.push_back(all->weights[sample]);
    }
    return own;
  }

  std::optional<int64_t> startNextGroup() override {
    const std::optional<int64_t> all = reader_->startNextGroup();
    if (!all) return std::nullopt;
    return shardSize(samplesSeen_ + *all) - shardSize(samplesSeen_);
  }

 private:
  /// How many of the first `samples` belong to this shard.
  int64_t shardSize(int64_t samples) const {
    const int64_t round = runLength_ * shard_.count;
    return samples / round * runLength_ +
           std::clamp<int64_t>(samples % round - shard_.index * runLength_, 0, runLength_);
  }

  Partition shard_;
  int64_t runLength_;
  int64_t samplesSeen_ = 0;
};

/// Implements `constant_slots`: appends a dense slot of width 1 for each constant, with the rows
/// and sequence offsets of slot 0.
class ConstantSlotsReader : public ReaderWrapper {
 public:
  ConstantSlotsReader(std::unique_ptr<DatasetReader> reader, std::vector<double> constants)
      : ReaderWrapper(std::move(reader)), constants_(std::move(constants)) {}

  std::vector<TensorType> slots() const override {
    std::vector<TensorType> types = reader_->slots();
    types.resize(types.size() + constants_.size(), types.front().dense(1));
    return types;
  }

  SharedBlock read() override {
    const SharedBlock own = reader_->read();
    if (!own) return nullptr;
    const HostTensor& first = own->slots.front();
    auto block = std::make_shared<SampleBlock>(*own);
    for (const double constant : constants_) {
      block->slots.push_back({.type = first.type.dense(1),
                              .values = std::vector(first.rows(), static_cast<float>(constant)),
                              .sequences = first.sequences});
    }
    return block;
  }

 private:
  std::vector<double> constants_;
};

}  // namespace paddle
