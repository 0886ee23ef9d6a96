#pragma once

#include <functional>
#include <string>

#include "paddle/data/Blocks.h"

namespace paddle {

/// Turns one file into blocks.
class FileParser {
 public:
  /// A block ends with the sample that takes its arrays to this size.
  static constexpr int64_t kEnoughBytes = 256 << 10;

  virtual ~FileParser() = default;
  /// Null at the end.
  virtual std::shared_ptr<SampleBlock> next() = 0;
};

/// The blocks of a list of files. They are kept if all fit in `memory`, and otherwise a file is
/// parsed again whenever it is read.
class ParsedFiles {
 public:
  using Open = std::function<std::unique_ptr<FileParser>(const std::string& path)>;
  using Inspect = std::function<void(const SampleBlock& block, int32_t entry)>;

  /// Parses all the files, so that a bad one is refused before training. `inspect` sees each block.
  ParsedFiles(std::vector<std::string> paths, Open open, int64_t memory,
              const Inspect& inspect = nullptr);

  int32_t size() const { return static_cast<int32_t>(files_.size()); }
  int64_t samplesIn(int32_t entry) const { return files_[entry].samples; }

  /// Has `next` go through these entries.
  void start(std::vector<int32_t> entries);
  /// Null at the end. It refuses a file that no longer has the samples that it had at first.
  std::shared_ptr<SampleBlock> next();

 private:
  struct Parsed {
    std::string path;
    int64_t samples = 0;
    std::vector<uint64_t> hashes;  // One for each block.
    std::vector<std::shared_ptr<SampleBlock>> kept;
  };

  std::shared_ptr<SampleBlock> parseNext(int32_t entry);
  std::shared_ptr<SampleBlock> parseAgain(int32_t entry);

  Open open_;
  std::vector<Parsed> files_;
  bool keepsBlocks_ = true;

  // The reading in progress.
  std::vector<int32_t> entries_;
  size_t entriesRead_ = 0;
  size_t blocksRead_ = 0;
  std::unique_ptr<FileParser> parser_;
};

}  // namespace paddle
