#include "paddle/api/Feed.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

void requireOffsets(const std::vector<int32_t>& offsets, int64_t total, const char* what) {
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != total ||
      !std::ranges::is_sorted(offsets)) {
    fail("its {} must begin with 0, never fall, and end with {}", what, total);
  }
}

/// An empty sub-sequence on the border of two sequences goes to the later one.
std::vector<int32_t> firstSubsOf(const SequenceOffsets& sequences) {
  const std::vector<int32_t>& subStarts = sequences.subStarts;
  std::vector<int32_t> firstSubSequences;
  for (const int32_t start : sequences.starts) {
    const auto found = std::ranges::lower_bound(subStarts, start);
    if (*found != start) fail("a sequence begins at row {}, but no sub-sequence does", start);
    firstSubSequences.push_back(static_cast<int32_t>(found - subStarts.begin()));
  }
  if (sequences.count() > 0) firstSubSequences.back() = static_cast<int32_t>(subStarts.size() - 1);
  return firstSubSequences;
}

/// Validates the offsets, and fills in `firstSubSequences`. Returns the number of samples.
int64_t validateSlot(HostTensor& column) {
  const TensorType& type = column.type;
  if (type.kind != TensorKind::kId && type.width < 1) fail("its matrix has no columns");
  if (type.isSparse()) requireOffsets(column.rowOffsets, std::ssize(column.ids), "row offsets");
  if (type.kind == TensorKind::kSparseFloat && column.values.size() != column.ids.size())
    fail("it has {} sparse entries, but {} values", column.ids.size(), column.values.size());
  if (column.rows() > std::numeric_limits<int32_t>::max()) fail("it has more than 2^31 rows");
  if (type.level == SequenceLevel::kRow) return column.rows();

  SequenceOffsets& sequences = column.sequences;
  requireOffsets(sequences.starts, column.rows(), "sequence start positions");
  if (type.level == SequenceLevel::kNested) {
    requireOffsets(sequences.subStarts, column.rows(), "sub-sequence start positions");
    sequences.firstSubSequences = firstSubsOf(sequences);
  }
  return sequences.count();
}

/// Fails for an image size other than the config's, which image layers are compiled for.
void requireFrame(const ModelConfig& model, const std::string& name, const InputSlot& slot) {
  const auto require = [&](const auto& window, const LayerConfig& reader) {
    const int64_t height = window.has_img_size_y() ? window.img_size_y() : window.img_size();
    if (slot.frameHeight == height && slot.frameWidth == window.img_size()) return;
    fail(
        "its images are {} x {}, but layer '{}' is configured for {} x {}; a size that differs "
        "from the config's is not supported",
        slot.frameHeight, slot.frameWidth, reader.name(), height, window.img_size());
  };
  if (slot.frameHeight == 0 || slot.frameWidth == 0) return;
  for (const LayerConfig& layer : model.layers()) {
    for (const LayerInputConfig& input : layer.inputs()) {
      if (input.input_layer_name() != name) continue;
      if (input.has_conv_conf() && !layer.type().ends_with("convt")) {
        require(input.conv_conf(), layer);
      } else if (input.has_pool_conf()) {
        require(input.pool_conf(), layer);
      }
    }
  }
}

}  // namespace

Feed makeFeed(const ModelConfig& model, std::vector<InputSlot> slots) {
  const auto& names = model.input_layer_names();
  if (std::ssize(slots) != names.size()) {
    fail("the model has {} inputs ({}), but the batch has {} slots", names.size(),
         fmt::join(names, ", "), slots.size());
  }
  const auto block = std::make_shared<SampleBlock>();
  Feed feed{.unchecked = block};
  int64_t count = 0;
  for (int i = 0; i < names.size(); ++i) {
    try {
      requireFrame(model, names[i], slots[i]);
      const int64_t own = validateSlot(slots[i].column);
      if (i > 0 && own != count) fail("it has {} samples, but '{}' has {}", own, names[0], count);
      count = own;
    } catch (const Error& error) {
      fail("slot {} ('{}'): {}", i, names[i], error.what());
    }
    feed.slots.push_back(slots[i].column.type);
    block->slots.push_back(std::move(slots[i].column));
  }
  if (count == 0) fail("the batch has no samples");

  block->entries.assign(count, 0);
  block->weights.assign(count, 1);
  block->numbers.resize(count);
  std::iota(block->numbers.begin(), block->numbers.end(), 1);
  for (int32_t i = 0; i < count; ++i) feed.batch.samples.push_back({block, i});
  feed.batch.size = count;
  return feed;
}

}  // namespace paddle
