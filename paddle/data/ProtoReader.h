#pragma once

#include "paddle/data/ProtoFile.h"
#include "paddle/data/Reader.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// ProtoData, of v1 0.10. Its `_group` types hold only `load_file_count` files at a time, and the
/// others all of them.
class ProtoReader : public Reader {
 public:
  static bool reads(const DataConfig& config);

  /// Reads all the files, to learn which slots are sequences and to refuse a bad one at once.
  ProtoReader(const DataConfig& config, std::vector<std::string> files,
              std::vector<std::string> slotNames);

  std::vector<Type> slots() const override { return slots_; }
  PoolPolicy policy() const override { return policy_; }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  std::shared_ptr<const SampleBlock> read() override;
  bool startNextGroup() override;

 private:
  std::shared_ptr<SampleBlock> load(int32_t entry) const;
  void widenSlotsFor(const SampleBlock& block, int32_t entry);

  std::vector<std::string> files_;
  std::vector<std::string> slotNames_;
  ProtoRecord record_;
  bool keepsFiles_;
  size_t filesInGroup_;
  std::vector<Type> slots_;
  PoolPolicy policy_{.shuffle = true, .canOverBatchSize = false, .takesGroups = true};
  std::vector<std::shared_ptr<SampleBlock>> kept_;  // One for each file.

  // The pass in progress.
  std::vector<int32_t> order_;
  size_t filesRead_ = 0;
  size_t groupEnd_ = 0;
};

}  // namespace paddle
