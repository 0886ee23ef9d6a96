#pragma once

#include "paddle/data/DatasetReader.h"
#include "paddle/data/ParsedFiles.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// The dataset reader for SimpleData: text files with a label and then a dense vector on each line.
/// Slot 0 is the vector, and slot 1 the label.
class SimpleReader : public DatasetReader {
 public:
  /// Parses every file, so that a bad line fails before training.
  SimpleReader(const DataConfig& config, const std::vector<std::string>& files,
               const std::vector<std::string>& slotNames);

  std::vector<TensorType> slots() const override { return slots_; }
  LoaderOptions options() const override { return options_; }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  SharedBlock read() override { return files_.next(); }

 private:
  std::vector<TensorType> slots_;
  ParsedFiles files_;
  LoaderOptions options_{.shuffle = true,
                         .refillsWhenLow = true,
                         .interleaves = false,
                         .readsFiles = true,
                         .repeats = true};
};

}  // namespace paddle
