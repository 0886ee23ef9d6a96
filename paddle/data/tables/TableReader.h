#pragma once

#include <deque>

#include "paddle/base/Random.h"
#include "paddle/data/Reader.h"
#include "paddle/data/tables/SampleEncoder.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// Streams CSV, TSV or LIBSVM files. It reads only the columns of the slots that are asked for, so
/// a file to predict for needs no label.
class TableReader : public Reader {
 public:
  /// `schema` covers at least `slotNames`. Every file's header is checked at once.
  TableReader(const DataConfig& config, const TableSchema& schema,
              const std::vector<std::string>& files, const std::vector<std::string>& slotNames);

  std::vector<Type> slots() const override { return encoder_.types(); }
  PoolPolicy policy() const override { return policy_; }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  std::shared_ptr<const SampleBlock> read() override;

 private:
  struct OpenFile {
    int32_t entry;
    TableCursor cursor;
  };

  /// False if the file has ended.
  bool fill(KeyedBlock& block, OpenFile& file);

  std::vector<Table> tables_;
  PoolPolicy policy_;
  bool readsHeldOut_;
  SampleEncoder encoder_;

  // The pass in progress.
  std::deque<int32_t> waiting_;
  std::vector<OpenFile> open_;
  size_t mostOpen_ = 1;
  RandomKey key_;
  uint64_t blocksRead_ = 0;
};

}  // namespace paddle
