#pragma once

#include <cstdint>
#include <vector>

namespace paddle {

/// What one sample is: a row, a sequence of rows, or a sequence of sequences.
enum class SequenceLevel { kRow = 0, kSequence = 1, kNested = 2 };

/// How the rows of a ragged batch group into sequences, without padding: v1's
/// sequenceStartPositions and subSequenceStartPositions. The lists are on the host, and each ends
/// with its total. Those that the level does not need stay {0}.
struct SequenceOffsets {
  std::vector<int32_t> starts{0};     // The first row of each sequence.
  std::vector<int32_t> subStarts{0};  // The first row of each sub-sequence.
  /// Each sequence's first index into `subStarts`. Rows alone cannot tell which sequence an empty
  /// sub-sequence belongs to.
  std::vector<int32_t> firstSubSequences{0};
  /// The extents of the grid, if each sequence is one in row-major order, as the patches of an
  /// image are.
  std::vector<int32_t> grid;

  int64_t count() const { return std::ssize(starts) - 1; }

  /// The offsets of the innermost sequences.
  const std::vector<int32_t>& innermost(SequenceLevel level) const {
    return level == SequenceLevel::kNested ? subStarts : starts;
  }
};

}  // namespace paddle
