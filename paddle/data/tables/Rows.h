#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace paddle {

using Cells = std::vector<std::string_view>;

/// Cuts a file into rows of cells. The cells have no blanks around them.
class Rows {
 public:
  virtual ~Rows() = default;

  /// False at the end. Empty rows are left out. The cells last until the next call.
  virtual bool next(Cells& cells) = 0;
  /// The line on which the last row began.
  virtual int64_t line() const = 0;
};

/// With a space for the separator, a run of blanks counts as one.
std::unique_ptr<Rows> csvRows(const std::string& path, char separator);

/// `LABEL qid:QID FEATURES # COMMENT`, of which any part may be absent.
std::unique_ptr<Rows> libsvmRows(const std::string& path);
inline constexpr std::array kLibsvmColumns{"label", "qid", "features", "comment"};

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
