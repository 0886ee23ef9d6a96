#pragma once

#include <functional>
#include <string>

#include "paddle/data/Blocks.h"

namespace paddle {

/// Parses one file into blocks of samples.
class FileParser {
 public:
  /// A block ends with the sample that brings it to this size.
  static constexpr int64_t kTargetBytes = 256 << 10;

  virtual ~FileParser() = default;
  /// Null at the end.
  virtual std::shared_ptr<SampleBlock> next() = 0;
};

/// The parsed contents of a list of files. They are cached if they all fit in `memory`, and
/// otherwise parsed again in each pass.
class ParsedFiles {
 public:
  using Open = std::function<std::unique_ptr<FileParser>(const std::string& path)>;
  using Inspect = std::function<void(const SampleBlock& block, int32_t entry)>;

  /// Parses every file, so that a bad one fails before training. `inspect` is called on each block.
  ParsedFiles(std::vector<std::string> paths, Open open, int64_t memory,
              const Inspect& inspect = nullptr);

  int32_t size() const { return static_cast<int32_t>(files_.size()); }
  int64_t samplesIn(int32_t entry) const { return files_[entry].samples; }

  /// Selects the entries that `next` goes through.
  void start(std::vector<int32_t> entries);
  /// The next block, or null at the end. Fails if a file has changed since it was first parsed.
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
