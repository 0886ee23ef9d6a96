#include "paddle/data/ProtoReader.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle/utils/Error.h"
#include "paddle/utils/Interrupt.h"
#include "paddle/utils/Random.h"

namespace paddle {

bool ProtoReader::reads(const DataConfig& config) {
  const std::string& type = config.type();
  return type == "proto" || type == "proto_group" || type == "proto_sequence" ||
         type == "proto_sequence_group";
}

ProtoReader::ProtoReader(const DataConfig& config, std::vector<std::string> files,
                         std::vector<std::string> slotNames)
    : files_(std::move(files)),
      slotNames_(std::move(slotNames)),
      record_(config.type().starts_with("proto_sequence") ? ProtoRecord::kSample
                                                          : ProtoRecord::kRow),
      keepsFiles_(!config.type().ends_with("_group")),
      filesInGroup_(files_.size()),
      order_(files_.size()) {
  if (files_.empty()) fail("the list '{}' names no ProtoData file", config.files());
  if (std::isnan(config.usage_ratio()) || config.usage_ratio() <= 0 || config.usage_ratio() > 1)
    fail("usage_ratio is {}; it must be above 0 and at most 1", config.usage_ratio());
  policy_.usageRatio = config.usage_ratio();
  if (!keepsFiles_) {
    const int32_t count = config.file_group_conf().load_file_count();
    if (count < 1) fail("load_file_count is {}; it must be 1 or more", count);
    filesInGroup_ = count;
  }

  for (int32_t entry = 0; entry < std::ssize(files_); ++entry) {
    throwIfInterrupted();
    std::shared_ptr<SampleBlock> block = load(entry);
    widenSlotsFor(*block, entry);
    if (keepsFiles_) kept_.push_back(std::move(block));
  }
  for (const auto& block : kept_) raiseLevels(*block, slots_);
}

std::shared_ptr<SampleBlock> ProtoReader::load(int32_t entry) const {
  auto block = std::make_shared<SampleBlock>(readProtoFile(files_[entry], record_, slotNames_));
  block->entries.assign(block->size(), entry);
  return block;
}

void ProtoReader::widenSlotsFor(const SampleBlock& block, int32_t entry) {
  for (size_t slot = 0; slot < block.columns.size(); ++slot) {
    const Type& found = block.columns[slot].type;
    if (slot == slots_.size()) slots_.push_back(found);
    Type& type = slots_[slot];
    if (found.kind != type.kind || found.width != type.width) {
      fail("{}, slot '{}': it is {}({}), but {}({}) in {}", files_[entry], slotNames_[slot],
           describe(found.kind), found.width, describe(type.kind), type.width, files_[0]);
    }
    type.level = std::max(type.level, found.level);
  }
}

void ProtoReader::start(std::optional<uint64_t> interleaveSeed, const std::string& /*state*/) {
  std::iota(order_.begin(), order_.end(), 0);
  for (size_t i = 1; interleaveSeed && i < order_.size(); ++i)
    std::swap(order_[i], order_[RandomKey(*interleaveSeed).below(i + 1, i)]);
  filesRead_ = groupEnd_ = 0;
}

bool ProtoReader::startNextGroup() {
  groupEnd_ = std::min(files_.size(), filesRead_ + filesInGroup_);
  return filesRead_ < groupEnd_;
}

std::shared_ptr<const SampleBlock> ProtoReader::read() {
  if (filesRead_ == groupEnd_) return nullptr;
  const int32_t entry = order_[filesRead_++];
  if (keepsFiles_) return kept_[entry];

  const std::shared_ptr<SampleBlock> block = load(entry);
  const std::vector<Type> before = slots_;
  widenSlotsFor(*block, entry);
  if (slots_ != before) fail("{} has changed since training began", files_[entry]);
  raiseLevels(*block, slots_);
  return block;
}

}  // namespace paddle
