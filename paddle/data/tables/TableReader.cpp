#include "paddle/data/tables/TableReader.h"

#include <algorithm>
#include <numeric>

#include "paddle/base/ParallelFor.h"
#include "paddle/data/ShuffleBuffer.h"

namespace paddle {

TableReader::TableReader(const DataConfig& config, const TableSchema& schema,
                         const std::vector<std::string>& files,
                         const std::vector<std::string>& slotNames,
                         const TokenizerSource& tokenizers)
    : options_{.poolSize = config.table().pool_size(),
               .spills = true,
               .refillsWhenLow = true,
               .cache = config.table().cache(),
               .readsFiles = true,
               .repeats = true},
      readsHeldOut_(config.for_test() && config.table().held_out() > 0),
      encoder_(config, schema, slotNames, tokenizers) {
  if (!config.table().shuffle()) options_.shuffle = false;

  for (const std::string& path : files) tables_.push_back(encoder_.open(path));
}

void TableReader::start(std::optional<uint64_t> interleaveSeed, const std::string& /*state*/) {
  constexpr size_t kInterleavedFiles = 64;
  open_.clear();
  waiting_.resize(tables_.size());
  std::iota(waiting_.begin(), waiting_.end(), 0);
  maxOpen_ = interleaveSeed ? kInterleavedFiles : 1;
  key_ = RandomKey(interleaveSeed.value_or(0));
  blocksRead_ = 0;
  if (interleaveSeed) fisherYatesShuffle(waiting_, key_["files"]);
}

SharedBlock TableReader::read() {
  for (; open_.size() < maxOpen_ && !waiting_.empty(); waiting_.pop_front())
    open_.push_back({waiting_.front(), TableCursor(tables_[waiting_.front()])});
  if (open_.empty()) return nullptr;

  auto block = std::make_shared<KeyedBlock>();
  for (const TensorType& type : slots()) block->slots.push_back({.type = type});
  const auto chosen = static_cast<int64_t>(key_.below(open_.size(), blocksRead_++));
  const int32_t entry = open_[chosen].entry;
  if (!fill(*block, open_[chosen])) open_.erase(open_.begin() + chosen);
  block->entries.assign(block->size(), entry);
  // The shuffle buffer or the cache may hold it for long.
  for (HostTensor& column : block->slots) {
    column.values.shrink_to_fit();
    column.ids.shrink_to_fit();
  }
  return block;
}

bool TableReader::fill(KeyedBlock& block, OpenFile& file) {
  constexpr int32_t kTargetSamples = 256;
  constexpr int64_t kTargetItems = 16 << 10;
  while (!file.chunks.empty() || !file.hasEnded) {
    if (file.chunks.empty()) parseAhead();
    if (file.chunks.front().moveTo(block, kTargetSamples, kTargetItems)) return true;
    file.chunks.pop_front();
  }
  return false;
}

void TableReader::parseAhead() {
  const int64_t chunksEach =
      divCeil(parallelThreads() > 1 ? 8 * parallelThreads() : 1, std::ssize(open_));
  std::vector<size_t> wanted;  // The file of each chunk to parse.
  for (size_t i = 0; i < open_.size(); ++i) {
    for (int64_t n = std::ssize(open_[i].chunks); n < chunksEach && !open_[i].hasEnded; ++n)
      wanted.push_back(i);
  }
  std::vector<std::mutex> locks(open_.size());
  parallelTasks(static_cast<int>(wanted.size()), [&](int task) {
    thread_local CopiedRows rows;
    OpenFile& file = open_[wanted[task]];
    std::unique_lock lock(locks[wanted[task]]);
    if (file.hasEnded) return;
    TableChunk& chunk = file.chunks.emplace_back();
    file.hasEnded = !rows.read(file.cursor);
    lock.unlock();
    chunk.encode(rows, tables_[file.entry], encoder_, readsHeldOut_);
  });
}

}  // namespace paddle
