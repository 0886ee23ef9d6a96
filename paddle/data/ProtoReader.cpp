#include "paddle/data/ProtoReader.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle/base/Error.h"
#include "paddle/data/ShuffleBuffer.h"

namespace paddle {
namespace {

bool isGroupType(const DataConfig& config) { return config.type().ends_with("_group"); }

LoaderOptions protoOptions(const DataConfig& config) {
  if (std::isnan(config.usage_ratio()) || config.usage_ratio() <= 0 || config.usage_ratio() > 1)
    fail("usage_ratio is {}; it must be above 0 and at most 1", config.usage_ratio());
  return {.shuffle = true,
          .canOverBatchSize = false,
          .hasGroups = true,
          .usageRatio = config.usage_ratio(),
          .readsFiles = true,
          .repeats = !isGroupType(config)};
}

size_t filesInGroup(const DataConfig& config, size_t files) {
  if (files == 0) fail("the list '{}' names no ProtoData file", config.files());
  if (!isGroupType(config)) return files;
  const int32_t count = config.file_group_conf().load_file_count();
  if (count < 1) fail("load_file_count is {}; it must be 1 or more", count);
  return count;
}

/// Also infers `slots`, each with the highest sequence level that any file needs.
ParsedFiles parseProtoFiles(const DataConfig& config, const std::vector<std::string>& files,
                            const std::vector<std::string>& slotNames,
                            std::vector<TensorType>& slots) {
  const ProtoRecord record =
      config.type().starts_with("proto_sequence") ? ProtoRecord::kSample : ProtoRecord::kRow;
  const auto open = [record, slotNames](const std::string& path) {
    return parseProtoFile(path, record, slotNames);
  };
  const auto widenSlots = [&](const SampleBlock& block, int32_t entry) {
    for (size_t slot = 0; slot < block.slots.size(); ++slot) {
      const TensorType& found = block.slots[slot].type;
      if (slot == slots.size()) slots.push_back(found);
      TensorType& type = slots[slot];
      if (found.kind != type.kind || found.width != type.width) {
        fail("{}, slot '{}': it is {}({}), but {}({}) in {}", files[entry], slotNames[slot],
             describe(found.kind), found.width, describe(type.kind), type.width, files[0]);
      }
      type.level = std::max(type.level, found.level);
    }
  };
  return {files, open, isGroupType(config) ? 0 : config.pool_memory(), widenSlots};
}

}  // namespace

bool ProtoReader::reads(const DataConfig& config) {
  const std::string& type = config.type();
  return type == "proto" || type == "proto_group" || type == "proto_sequence" ||
         type == "proto_sequence_group";
}

ProtoReader::ProtoReader(const DataConfig& config, const std::vector<std::string>& files,
                         const std::vector<std::string>& slotNames)
    : options_(protoOptions(config)),
      filesInGroup_(filesInGroup(config, files.size())),
      files_(parseProtoFiles(config, files, slotNames, slots_)),
      order_(files.size()) {}

void ProtoReader::start(std::optional<uint64_t> interleaveSeed, const std::string& /*state*/) {
  std::iota(order_.begin(), order_.end(), 0);
  if (interleaveSeed) fisherYatesShuffle(order_, RandomKey(*interleaveSeed));
  filesStarted_ = 0;
}

std::optional<int64_t> ProtoReader::startNextGroup() {
  if (filesStarted_ == order_.size()) return std::nullopt;
  std::vector<int32_t> group;
  int64_t samples = 0;
  while (group.size() < filesInGroup_ && filesStarted_ < order_.size()) {
    group.push_back(order_[filesStarted_++]);
    samples += files_.samplesIn(group.back());
  }
  files_.start(std::move(group));
  return samples;
}

SharedBlock ProtoReader::read() {
  const std::shared_ptr<SampleBlock> block = files_.next();
  if (block) raiseLevels(*block, slots_);
  return block;
}

}  // namespace paddle
