#pragma once

#include "paddle/data/Reader.h"

namespace paddle {

/// Another reader's slots, and then for each constant a dense one of width 1 that is filled with
/// it. These have the rows and sequences of slot 0.
class ConstantSlots : public Reader {
 public:
  ConstantSlots(std::unique_ptr<Reader> reader, std::vector<double> constants)
      : reader_(std::move(reader)), constants_(std::move(constants)) {}

  std::vector<Type> slots() const override {
    std::vector<Type> types = reader_->slots();
    types.resize(types.size() + constants_.size(), types.front().dense(1));
    return types;
  }

  std::shared_ptr<const SampleBlock> read() override {
    const std::shared_ptr<const SampleBlock> own = reader_->read();
    if (!own) return nullptr;
    const Column& first = own->columns.front();
    auto block = std::make_shared<SampleBlock>(*own);
    for (const double constant : constants_) {
      block->columns.push_back({.type = first.type.dense(1),
                                .values = std::vector(first.rows(), static_cast<float>(constant)),
                                .sequences = first.sequences});
    }
    return block;
  }

  PoolPolicy policy() const override { return reader_->policy(); }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override {
    reader_->start(interleaveSeed, state);
  }
  std::optional<int64_t> startNextGroup() override { return reader_->startNextGroup(); }
  std::string finalState() const override { return reader_->finalState(); }

 private:
  std::unique_ptr<Reader> reader_;
  std::vector<double> constants_;
};

}  // namespace paddle
