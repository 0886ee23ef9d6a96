#pragma once

#include "paddle/data/ParsedFiles.h"
#include "paddle/data/Reader.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// SimpleData: text files with a label and then a dense vector on each line. The slots are the
/// vector and then the label.
class SimpleReader : public Reader {
 public:
  /// Reads all the files, so that a bad line is refused before training.
  SimpleReader(const DataConfig& config, const std::vector<std::string>& files,
               const std::vector<std::string>& slotNames);

  std::vector<Type> slots() const override { return slots_; }
  PoolPolicy policy() const override { return policy_; }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  SharedBlock read() override { return files_.next(); }

 private:
  std::vector<Type> slots_;
  ParsedFiles files_;
  PoolPolicy policy_{.shuffle = true,
                     .refillsWhenLow = true,
                     .interleaves = false,
                     .readsFiles = true,
                     .repeats = true};
};

}  // namespace paddle
