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

/// Cuts a file into rows of cells. The cells have no blanks around them.
class Rows {
 public:
  virtual ~Rows() = default;

  /// False at the end. Blank lines are left out. The cells last until the next call.
  virtual bool next(Cells& cells) = 0;

  /// What is known of the last row beside its cells.
  struct Place {
    int64_t line = 0;  // On which it began.
    int64_t blankLinesAbove = 0;
    bool spansLines = false;
    bool needsQuotes = false;  // A cell has a separator or a quote, and was quoted as it should be.
  };
  const Place& place() const { return place_; }

 protected:
  Place place_;
};

struct CsvFormat {
  bool hasSeen(std::string_view cell) const {
    return std::ranges::count(seenCells, std::hash<std::string_view>()(cell)) > 0;
  }

  static constexpr char kWholeLines = '\n';

  char separator = ',';           // A space stands for any blank.
  bool mergesSeparators = false;  // A run of them counts as one.

  // What the first rows show, to tell a stray quote from one that opens a cell of several lines.
  size_t usualCells = 0;  // 0 if unknown.
  bool quotesProperly = false;
  bool hasHeader = false;
  std::vector<size_t> seenCells;  // The hashes of some short texts, such as labels.
};

/// `format` must outlive the result.
std::unique_ptr<Rows> csvRows(const TextFile& file, const CsvFormat& format);

/// `LABEL qid:QID FEATURES # COMMENT`, of which any part may be absent.
std::unique_ptr<Rows> libsvmRows(const TextFile& file);
inline constexpr std::array kLibsvmColumns{"label", "qid", "features", "comment"};

template <class Texts>
bool areAllEmpty(const Texts& cells) {
  return std::ranges::all_of(cells, [](const auto& cell) { return cell.empty(); });
}

/// Control characters count too, such as the NULs that pad fixed-width exports.
inline bool isBlank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

inline std::string_view withoutBlanks(std::string_view text) {
  while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first word from `text`, with the blanks after it.
inline std::string_view takeFirstWord(std::string_view& text) {
  size_t end = 0;
  while (end < text.size() && !isBlank(text[end])) ++end;
  const std::string_view word = text.substr(0, end);
  while (end < text.size() && isBlank(text[end])) ++end;
  text.remove_prefix(end);
  return word;
}

}  // namespace paddle
