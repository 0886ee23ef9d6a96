#pragma once

#include <deque>
#include <list>

#include "paddle/base/Random.h"
#include "paddle/data/DatasetReader.h"
#include "paddle/data/tables/TableChunk.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// The dataset reader for CSV, TSV and LIBSVM files, which it streams. It reads only the columns of
/// the requested slots, so a file to predict for needs no label.
class TableReader : public DatasetReader {
 public:
  /// `schema` covers at least `slotNames`. Every file's header is checked at once.
  TableReader(const DataConfig& config, const TableSchema& schema,
              const std::vector<std::string>& files, const std::vector<std::string>& slotNames,
              const TokenizerSource& tokenizers);

  std::vector<TensorType> slots() const override { return encoder_.types(); }
  LoaderOptions options() const override { return options_; }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  SharedBlock read() override;
  void logWarnings() override { encoder_.logSkipped(); }

 private:
  struct OpenFile {
    int32_t entry;
    TableCursor cursor;
    bool hasEnded = false;
    std::list<TableChunk> chunks;  // Parsed ahead, in order.
  };

  /// False if the file has ended.
  bool fill(KeyedBlock& block, OpenFile& file);
  /// Parses further chunks of the open files, on the current thread pool.
  void parseAhead();

  std::vector<Table> tables_;
  LoaderOptions options_;
  bool readsHeldOut_;
  SampleEncoder encoder_;

  // The pass in progress.
  std::deque<int32_t> waiting_;
  std::vector<OpenFile> open_;
  size_t maxOpen_ = 1;
  RandomKey key_;
  uint64_t blocksRead_ = 0;
};

}  // namespace paddle
