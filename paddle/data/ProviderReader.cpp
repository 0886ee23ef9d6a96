#include "paddle/data/ProviderReader.h"

#include <algorithm>
#include <cstring>

namespace paddle {
namespace {

constexpr int kPrefetchBlocks = 3;

// The first blocks hold one batch, so that training starts at once. They double up to these sizes.
constexpr int32_t kTargetSamples = 8192;
constexpr size_t kTargetBytes = 256 << 10;

template <class T>
std::vector<T> arrayFrom(const std::string& bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
  return items;
}

std::vector<float> valuesOf(const host::Block::Column& column) {
  if (!column.has_pixels()) return arrayFrom<float>(column.values());
  std::vector<float> values(column.pixels().size());
  std::ranges::transform(column.pixels(), values.begin(),
                         [](unsigned char pixel) { return static_cast<float>(pixel) / 255; });
  return values;
}

SampleBlock unpack(const host::Block& packed, const std::vector<TensorType>& slots) {
  SampleBlock block{.entries = arrayFrom<int32_t>(packed.entries()),
                    .numbers = arrayFrom<int32_t>(packed.numbers()),
                    .weights = arrayFrom<int32_t>(packed.weights())};
  for (const host::Block::Column& column : packed.columns()) {
    block.slots.push_back({.type = slots.at(block.slots.size()),
                           .values = valuesOf(column),
                           .ids = arrayFrom<int32_t>(column.ids()),
                           .rowOffsets = arrayFrom<int32_t>(column.row_starts()),
                           .sequences = {arrayFrom<int32_t>(column.sequence_starts()),
                                         arrayFrom<int32_t>(column.sub_sequence_starts()),
                                         arrayFrom<int32_t>(column.first_sub_sequences())}});
  }
  return block;
}

}  // namespace

ProviderReader::ProviderReader(PythonHost& host, const host::OpenProvider& provider,
                               int32_t batchSize)
    : host_(host), batchSize_(batchSize) {
  host::Request request;
  *request.mutable_open_provider() = provider;
  info_ = host.call(request).provider();
}

std::vector<TensorType> ProviderReader::slots() const {
  std::vector<TensorType> types;
  for (const host::ProviderInfo::Slot& slot : info_.slots()) {
    types.push_back({static_cast<TensorKind>(slot.kind()), slot.dim(),
                     static_cast<SequenceLevel>(slot.level())});
  }
  return types;
}

LoaderOptions ProviderReader::options() const {
  LoaderOptions options{.canOverBatchSize = info_.can_over_batch_size(), .cache = info_.cache()};
  if (info_.has_should_shuffle()) options.shuffle = info_.should_shuffle();
  if (info_.has_pool_size()) options.poolSize = info_.pool_size();
  if (info_.has_min_pool_size()) options.minPoolSize = info_.min_pool_size();
  return options;
}

void ProviderReader::start(std::optional<uint64_t> interleaveSeed, const std::string& state) {
  host::Request request;
  host::StartPass& pass = *request.mutable_start_pass();
  pass.set_provider(info_.provider());
  pass.set_random_state(state);
  if (interleaveSeed) pass.set_interleave_seed(*interleaveSeed);
  prefetched_.clear();
  host_.call(request);

  blockSize_ = batchSize_;
  for (int i = 0; i < kPrefetchBlocks; ++i) prefetchBlock();
}

void ProviderReader::prefetchBlock() {
  host::Request request;
  request.mutable_read_block()->set_provider(info_.provider());
  request.mutable_read_block()->set_samples(blockSize_);
  prefetched_.push_back(host_.ask(request));
}

SharedBlock ProviderReader::read() {
  if (prefetched_.empty()) return nullptr;
  std::future<host::Reply> oldest = std::move(prefetched_.front());
  prefetched_.pop_front();
  const host::Reply reply = host_.await(std::move(oldest));
  const auto& keys = reply.block().keys();
  auto block = std::make_shared<const KeyedBlock>(
      KeyedBlock{unpack(reply.block(), slots()), {keys.begin(), keys.end()}});

  if (reply.block().has_final_random_state()) {
    finalState_ = reply.block().final_random_state();
    prefetched_.clear();
    return block;
  }
  if (block->size() < kTargetSamples && reply.ByteSizeLong() < kTargetBytes)
    blockSize_ = std::max(2 * block->size(), 1);
  prefetchBlock();
  return block;
}

}  // namespace paddle
