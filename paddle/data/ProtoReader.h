#pragma once

#include "paddle/data/ProtoFile.h"
#include "paddle/data/Reader.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// ProtoData, of v1 0.10. Its `_group` types serve `load_file_count` files at a time, and the
/// others all of them as one group.
class ProtoReader : public Reader {
 public:
  static bool reads(const DataConfig& config);

  /// Reads all the files, to learn which slots are sequences and to refuse a bad one at once.
  ProtoReader(const DataConfig& config, const std::vector<std::string>& files,
              const std::vector<std::string>& slotNames);

  std::vector<Type> slots() const override { return slots_; }
  PoolPolicy policy() const override { return policy_; }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  SharedBlock read() override;
  std::optional<int64_t> startNextGroup() override;

 private:
  PoolPolicy policy_;
  size_t filesInGroup_;
  std::vector<Type> slots_;
  ParsedFiles files_;

  // The pass in progress.
  std::vector<int32_t> order_;
  size_t filesStarted_ = 0;
};

}  // namespace paddle
