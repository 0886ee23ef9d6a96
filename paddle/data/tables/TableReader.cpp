#include "paddle/data/tables/TableReader.h"

#include <algorithm>
#include <numeric>

#include "paddle/data/ShuffleBuffer.h"

namespace paddle {

TableReader::TableReader(const DataConfig& config, const TableSchema& schema,
                         const std::vector<std::string>& files,
                         const std::vector<std::string>& slotNames)
    : options_{.poolSize = config.table().pool_size(),
               .spills = true,
               .refillsWhenLow = true,
               .cache = config.table().cache(),
               .readsFiles = true,
               .repeats = true},
      readsHeldOut_(config.for_test() && config.table().held_out() > 0),
      encoder_(config, schema, slotNames) {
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
  if (open_.empty()) {
    encoder_.logSkipped();
    return nullptr;
  }

  auto block = std::make_shared<KeyedBlock>();
  for (const TensorType& type : slots()) block->slots.push_back({.type = type});
  const auto chosen = static_cast<int64_t>(key_.below(open_.size(), blocksRead_++));
  if (!fill(*block, open_[chosen])) open_.erase(open_.begin() + chosen);
  // The shuffle buffer or the cache may hold it for long.
  for (HostTensor& column : block->slots) {
    column.values.shrink_to_fit();
    column.ids.shrink_to_fit();
  }
  return block;
}

bool TableReader::fill(KeyedBlock& block, OpenFile& file) {
  constexpr int32_t kTargetSamples = 256;
  constexpr size_t kTargetItems = 16 << 10;
  TableCursor& cursor = file.cursor;
  const std::optional<int32_t> keyPosition = tables_[file.entry].keyPosition;
  for (size_t items = 0; block.size() < kTargetSamples && items < kTargetItems;) {
    if (!cursor.next()) return false;
    if (cursor.isHeldOut() != readsHeldOut_) continue;
    if (!encoder_.append(cursor, block.slots)) continue;
    items = 0;
    for (const HostTensor& column : block.slots) items += column.values.size() + column.ids.size();
    if (keyPosition) block.keys.emplace_back(cursor.cell(*keyPosition));
    block.entries.push_back(file.entry);
    block.numbers.push_back(static_cast<int32_t>(cursor.number()));
    block.weights.push_back(1);
  }
  return true;
}

}  // namespace paddle
