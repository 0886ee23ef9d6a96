#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/data/tables/ByteStream.h"

namespace paddle {

using Cells = std::vector<std::string_view>;

/// Reads a CSV or LIBSVM file as rows of cells, which are trimmed of whitespace.
class RowReader {
 public:
  virtual ~RowReader() = default;

  /// Reads the next row, skipping blank lines. False at the end. The cells are valid until the next
  /// call.
  virtual bool next(Cells& cells) = 0;

  /// The last row's position and quoting.
  struct Location {
    int64_t line = 0;  // Its first line.
    int64_t blankLinesAbove = 0;
    bool spansLines = false;
    bool needsQuotes = false;  // A cell has a separator or a quote, and was quoted as it should be.
  };
  const Location& location() const { return location_; }

 protected:
  Location location_;
};

/// The part of a CSV dialect that is needed to split rows.
struct CsvFormat {
  bool hasSeen(std::string_view cell) const {
    return std::ranges::count(seenCells, std::hash<std::string_view>()(cell)) > 0;
  }

  /// As the separator, it makes each line a single cell.
  static constexpr char kWholeLines = '\n';

  char separator = ',';           // A space stands for any blank.
  bool mergesSeparators = false;  // A run of them counts as one.

  // Statistics of the first rows, used to tell a stray quote from one that opens a multi-line cell.
  size_t usualCells = 0;  // 0 if unknown.
  bool quotesProperly = false;
  bool hasHeader = false;
  std::vector<size_t> seenCells;  // The hashes of some short texts, such as labels.
};

/// `format` must outlive the result.
std::unique_ptr<RowReader> openCsv(const TextFile& file, const CsvFormat& format);

/// Reads lines of the form `LABEL qid:QID FEATURES # COMMENT`, of which any part may be absent.
std::unique_ptr<RowReader> openLibsvm(const TextFile& file);
inline constexpr std::array kLibsvmColumns{"label", "qid", "features", "comment"};

template <class Texts>
bool areAllEmpty(const Texts& cells) {
  return std::ranges::all_of(cells, [](const auto& cell) { return cell.empty(); });
}

}  // namespace paddle
