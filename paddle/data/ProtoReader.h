#pragma once

#include "paddle/data/DatasetReader.h"
#include "paddle/data/ProtoFile.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// The dataset reader for v1 0.10's ProtoData. The `_group` types read `load_file_count` files at a
/// time, and the others read all files as one group.
class ProtoReader : public DatasetReader {
 public:
  /// Whether the source has one of the ProtoData types.
  static bool reads(const DataConfig& config);

  /// Parses every file, to infer which slots are sequences and to fail early on a bad one.
  ProtoReader(const DataConfig& config, const std::vector<std::string>& files,
              const std::vector<std::string>& slotNames);

  std::vector<TensorType> slots() const override { return slots_; }
  LoaderOptions options() const override { return options_; }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  SharedBlock read() override;
  std::optional<int64_t> startNextGroup() override;

 private:
  LoaderOptions options_;
  size_t filesInGroup_;
  std::vector<TensorType> slots_;
  ParsedFiles files_;

  // The pass in progress.
  std::vector<int32_t> order_;
  size_t filesStarted_ = 0;
};

}  // namespace paddle
