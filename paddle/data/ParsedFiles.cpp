#include "paddle/data/ParsedFiles.h"

#include "paddle/base/Error.h"
#include "paddle/base/Interrupt.h"
#include "paddle/base/Random.h"

namespace paddle {
namespace {

/// The types are hashed too, since a ProtoData file's contents decide which slots are sequences.
uint64_t hashWithTypes(const SampleBlock& block) {
  uint64_t types = 0;
  for (const HostTensor& column : block.slots) {
    const TensorType& type = column.type;
    types = RandomKey(types)[static_cast<int>(type.kind)][type.width][static_cast<int>(type.level)]
                .bits();
  }
  return hashOf(block, types);
}

}  // namespace

ParsedFiles::ParsedFiles(std::vector<std::string> paths, Open open, int64_t memory,
                         const Inspect& inspect)
    : open_(std::move(open)) {
  for (std::string& path : paths) files_.push_back({.path = std::move(path)});
  int64_t footprint = 0;
  for (int32_t entry = 0; entry < size(); ++entry) {
    Parsed& file = files_[entry];
    while (std::shared_ptr<SampleBlock> block = parseNext(entry)) {
      if (inspect) inspect(*block, entry);
      file.samples += block->size();
      file.hashes.push_back(hashWithTypes(*block));
      footprint += footprintOf(*block);
      if (keepsBlocks_ && footprint > memory) {
        keepsBlocks_ = false;
        for (Parsed& each : files_) each.kept.clear();
      }
      if (!keepsBlocks_) continue;
      shrinkToFit(*block);
      file.kept.push_back(std::move(block));
    }
  }
}

void ParsedFiles::start(std::vector<int32_t> entries) {
  entries_ = std::move(entries);
  entriesRead_ = blocksRead_ = 0;
  parser_ = nullptr;
}

std::shared_ptr<SampleBlock> ParsedFiles::next() {
  for (; entriesRead_ < entries_.size(); ++entriesRead_, blocksRead_ = 0) {
    const int32_t entry = entries_[entriesRead_];
    if (!keepsBlocks_) {
      if (std::shared_ptr<SampleBlock> block = parseAgain(entry)) return block;
    } else if (blocksRead_ < files_[entry].kept.size()) {
      return files_[entry].kept[blocksRead_++];
    }
  }
  return nullptr;
}

std::shared_ptr<SampleBlock> ParsedFiles::parseNext(int32_t entry) {
  throwIfInterrupted();
  if (!parser_) parser_ = open_(files_[entry].path);
  std::shared_ptr<SampleBlock> block = parser_->next();
  if (block) {
    block->entries.assign(block->size(), entry);
  } else {
    parser_ = nullptr;
  }
  return block;
}

std::shared_ptr<SampleBlock> ParsedFiles::parseAgain(int32_t entry) {
  const Parsed& file = files_[entry];
  std::shared_ptr<SampleBlock> block = parseNext(entry);
  const bool wasOver = blocksRead_ == file.hashes.size();
  if (block ? wasOver || hashWithTypes(*block) != file.hashes[blocksRead_++] : !wasOver)
    fail("{} has changed since the run began", file.path);
  if (block) shrinkToFit(*block);
  return block;
}

}  // namespace paddle
