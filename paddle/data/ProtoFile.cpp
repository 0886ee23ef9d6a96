#include "paddle/data/ProtoFile.h"

#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <numeric>
#include <optional>

#include "paddle/base/Error.h"
#include "paddle/proto/DataFormat.pb.h"

namespace paddle {
namespace {

/// Reads protobuf messages, each prefixed by its length as a varint.
class RecordStream {
 public:
  explicit RecordStream(const std::string& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) fail("it cannot be read: {}", std::strerror(errno));
  }

  /// False at the end of the file.
  bool next(google::protobuf::MessageLite& message) {
    constexpr size_t kLongestRecord = 256 << 20;
    constexpr size_t kPiece = 64 << 10;

    uint8_t byte = 0;
    if (read(&byte, 1) == 0) return false;
    size_t length = byte & 0x7F;
    for (int shift = 7; byte & 0x80; shift += 7) {
      if (shift > 28 || read(&byte, 1) == 0) fail("its length is damaged");
      length |= size_t{byte & 0x7FU} << shift;
    }
    if (length > kLongestRecord) fail("it claims {} bytes; the most is {}", length, kLongestRecord);

    for (bytes_.clear(); bytes_.size() < length;) {
      const size_t had = bytes_.size();
      bytes_.resize(std::min(length, had + kPiece));
      if (const size_t has = had + read(&bytes_[had], bytes_.size() - had); has < bytes_.size())
        fail("it is cut short: expected {} bytes, found {}", length, has);
    }
    if (!message.ParsePartialFromString(bytes_) || !message.IsInitialized())
      fail("it is no {} message", message.GetTypeName());
    return true;
  }

 private:
  size_t read(void* bytes, size_t count) {
    const size_t got = gzfread(bytes, 1, count, file_.get());
    int status = Z_OK;
    const char* reason = gzerror(file_.get(), &status);
    if (got < count && status != Z_OK) fail("it cannot be read: {}", reason);
    return got;
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::string bytes_;
};

bool holdsIds(const SlotDef& slot) {
  return slot.type() == SlotDef::INDEX || slot.type() == SlotDef::VAR_MDIM_INDEX;
}

TensorType typeOf(const SlotDef& slot, ProtoRecord record) {
  const bool isRow = record == ProtoRecord::kRow;
  const SequenceLevel level = isRow ? SequenceLevel::kRow : SequenceLevel::kSequence;
  if (slot.dim() == 0 && !holdsIds(slot) && slot.type() <= SlotDef::VECTOR_SPARSE_VALUE)
    fail("its dimension is 0");
  if (slot.type() == SlotDef::VECTOR_DENSE) return {TensorKind::kDense, slot.dim(), level};
  if (slot.type() == SlotDef::INDEX) return {TensorKind::kId, slot.dim(), level};
  if (slot.type() == SlotDef::VECTOR_SPARSE_NON_VALUE)
    return {isRow ? TensorKind::kSparseBinary : TensorKind::kId, slot.dim(), level};
  if (slot.type() == SlotDef::VECTOR_SPARSE_VALUE && isRow)
    return {TensorKind::kSparseFloat, slot.dim()};
  if (slot.type() == SlotDef::VAR_MDIM_INDEX && isRow)
    return {TensorKind::kId, slot.dim(), SequenceLevel::kSequence};
  fail("{} slots are not supported{}", SlotDef::SlotType_Name(slot.type()),
       isRow ? "" : " in a proto_sequence source");
}

int32_t checkedOffset(int64_t count) {
  if (count > std::numeric_limits<int32_t>::max()) fail("the sample holds 2^31 values");
  return static_cast<int32_t>(count);
}

void appendId(uint32_t id, HostTensor& column) {
  const auto value = static_cast<int32_t>(id);
  if (id >= column.type.width && value != -1)
    fail("{} is out of range: the header gives the dimension {}", id, column.type.width);
  column.ids.push_back(value);
}

void appendVector(const VectorSlot& vector, HostTensor& column) {
  const TensorType& type = column.type;
  if (type.isDense() || type.kind == TensorKind::kSparseFloat) {
    const int64_t expected = type.isDense() ? type.width : vector.ids_size();
    if (vector.values_size() != expected)
      fail("expected {} numbers, but got {}", expected, vector.values_size());
    column.values.insert(column.values.end(), vector.values().begin(), vector.values().end());
  }
  if (type.isDense()) return;
  for (const uint32_t id : vector.ids()) appendId(id, column);
  if (type.isSparse()) column.rowOffsets.push_back(checkedOffset(std::ssize(column.ids)));
  if (type.kind == TensorKind::kId && vector.ids().empty()) column.ids.push_back(-1);
}

/// Ends the slot's current sample. `subSequences` gives its sub-sequences; without it there is one.
void endSample(const SubseqSlot* subSequences, HostTensor& column) {
  SequenceOffsets& sequences = column.sequences;
  const int32_t end = checkedOffset(column.rows());
  if (subSequences && !subSequences->lens().empty()) {
    const int64_t total =
        std::accumulate(subSequences->lens().begin(), subSequences->lens().end(), int64_t{0});
    const int64_t length = end - sequences.starts.back();
    const bool isPadding = total == 0 && length == 1 && column.ids.back() == -1;
    if (total != length && !isPadding)
      fail("its sub-sequences hold {} ids in all, but it has {}", total, length);
    for (const uint32_t count : subSequences->lens())
      sequences.subStarts.push_back(sequences.subStarts.back() + static_cast<int32_t>(count));
    sequences.subStarts.back() = end;
    column.type.level = SequenceLevel::kNested;
  } else {
    sequences.subStarts.push_back(end);
  }
  sequences.starts.push_back(end);
  sequences.firstSubSequences.push_back(checkedOffset(std::ssize(sequences.subStarts) - 1));
}

class ProtoFileParser : public FileParser {
 public:
  ProtoFileParser(std::string path, ProtoRecord record, std::vector<std::string> slotNames)
      : path_(std::move(path)), record_(record), slotNames_(std::move(slotNames)) {}

  std::shared_ptr<SampleBlock> next() override {
    try {
      return parseBlock();
    } catch (const Error& problem) {
      fail("{}{}: {}", path_, location(), problem.what());
    }
  }

 private:
  std::shared_ptr<SampleBlock> parseBlock() {
    if (stream_ && !hasRecord_) return nullptr;
    if (!stream_) {
      if (!stream_.emplace(path_).next(header_)) fail("it is empty, without even a header");
      takeHeader();
      readRecord();
    }
    block_ = emptyBlock(slots_);
    for (; hasRecord_; readRecord()) {
      if (sample_.is_beginning() && block_.size() > 0 && bytesOf(block_) >= kTargetBytes) break;
      take(sample_);
    }
    return std::make_shared<SampleBlock>(std::move(block_));
  }

  void readRecord() {
    ++recordNumber_;
    hasRecord_ = stream_->next(sample_);
  }

  /// The current record and slot, to follow the file's name in a message.
  std::string location() const {
    return (recordNumber_ ? fmt::format(", record {}", recordNumber_) : "") +
           (slot_ < std::ssize(slotNames_) ? fmt::format(", slot '{}'", slotNames_[slot_]) : "");
  }

  void takeHeader() {
    const auto& slots = header_.slot_defs();
    if (slots.empty() || slots.size() != std::ssize(slotNames_))
      fail("it has {} slots, but the inputs that it must feed are {}", slots.size(), slotNames_);
    if (!std::is_partitioned(slots.begin(), slots.end(), std::not_fn(holdsIds)))
      fail("its index slots must come after all others");
    vectorSlots_ = slots.size() - static_cast<int>(std::ranges::count_if(slots, holdsIds));
    for (slot_ = 0; slot_ < slots.size(); ++slot_) slots_.push_back(typeOf(slots[slot_], record_));
  }

  void take(const DataSample& sample) {
    if (sample.vector_slots_size() != vectorSlots_)
      fail("expected {} vector slots, but got {}", vectorSlots_, sample.vector_slots_size());
    if (sample.is_beginning()) {
      block_.numbers.push_back(static_cast<int32_t>(++samples_));
      block_.weights.push_back(1);
    } else if (record_ == ProtoRecord::kSample || block_.size() == 0) {
      fail("it has is_beginning=false, but there is no sequence for it to continue");
    } else {
      ++block_.weights.back();
    }
    for (slot_ = 0; slot_ < header_.slot_defs_size(); ++slot_) {
      HostTensor& column = block_.slots[slot_];
      appendSlot(sample, column);
      if (sample.is_beginning()) {
        endSample(subSequencesOf(sample), column);
      } else {
        column.type.level = SequenceLevel::kSequence;
        column.sequences.starts.back() = checkedOffset(column.rows());
      }
    }
  }

  void appendSlot(const DataSample& sample, HostTensor& column) const {
    const int index = slot_ - vectorSlots_;
    const bool isSingleId = header_.slot_defs(slot_).type() == SlotDef::INDEX;
    if (index < 0) {
      appendVector(sample.vector_slots(slot_), column);
    } else if (index >= (isSingleId ? sample.id_slots_size() : sample.var_id_slots_size())) {
      fail("it is missing");
    } else if (isSingleId) {
      appendId(sample.id_slots(index), column);
    } else {
      for (const uint32_t id : sample.var_id_slots(index).ids())
        column.ids.push_back(static_cast<int32_t>(id));
    }
  }

  const SubseqSlot* subSequencesOf(const DataSample& sample) const {
    if (record_ == ProtoRecord::kRow ||
        header_.slot_defs(slot_).type() != SlotDef::VECTOR_SPARSE_NON_VALUE) {
      return nullptr;
    }
    const auto& all = sample.subseq_slots();
    const auto found = std::ranges::find(all, static_cast<uint32_t>(slot_), &SubseqSlot::slot_id);
    return found == all.end() ? nullptr : &*found;
  }

  std::string path_;
  ProtoRecord record_;
  std::vector<std::string> slotNames_;
  std::optional<RecordStream> stream_;
  DataHeader header_;
  std::vector<TensorType> slots_;
  int vectorSlots_ = 0;
  DataSample sample_;  // Read ahead, and not yet in a block.
  bool hasRecord_ = false;
  SampleBlock block_;
  int64_t recordNumber_ = 0;
  int64_t samples_ = 0;
  int slot_ = std::numeric_limits<int>::max();  // Past the last, unless one is being read.
};

}  // namespace

std::unique_ptr<FileParser> parseProtoFile(const std::string& path, ProtoRecord record,
                                           const std::vector<std::string>& slotNames) {
  return std::make_unique<ProtoFileParser>(path, record, slotNames);
}

void raiseLevels(SampleBlock& block, const std::vector<TensorType>& slots) {
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    HostTensor& column = block.slots[slot];
    column.type.level = slots[slot].level;
    if (column.type.level == SequenceLevel::kRow) column.sequences = {};
    if (column.type.level == SequenceLevel::kSequence)
      column.sequences = {.starts = std::move(column.sequences.starts)};
  }
}

}  // namespace paddle
