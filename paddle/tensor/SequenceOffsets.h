#pragma once

#include <cstdint>
#include <vector>

namespace paddle {

/// What one sample of a layer is.
enum class Level { kRow = 0, kSequence = 1, kNested = 2 };

/// How the rows of a batch group into sequences. Nothing is padded. The lists live on the host,
/// and each ends with its total. Those that the level does not need stay as they start.
struct SequenceOffsets {
  std::vector<int32_t> starts{0};     // The first row of each sequence.
  std::vector<int32_t> subStarts{0};  // The first row of each sub-sequence.
  /// Each sequence's first index into `subStarts`. Rows alone cannot tell which sequence an empty
  /// sub-sequence belongs to.
  std::vector<int32_t> firstSubs{0};
  /// If each sequence is a grid in row-major order, as the patches of an image are: its sides.
  std::vector<int32_t> grid;

  int64_t count() const { return std::ssize(starts) - 1; }

  /// The boundaries of the runs that hold rows directly.
  const std::vector<int32_t>& innermost(Level level) const {
    return level == Level::kNested ? subStarts : starts;
  }
};

}  // namespace paddle
