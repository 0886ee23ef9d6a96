#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace paddle {

/// Whitespace, including control characters such as the NULs that pad fixed-width exports.
inline bool isBlank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

inline std::string_view trimBlanks(std::string_view text) {
  while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
  return text;
}

/// Returns the first word, and removes it and the whitespace after it from `text`.
inline std::string_view takeFirstWord(std::string_view& text) {
  size_t end = 0;
  while (end < text.size() && !isBlank(text[end])) ++end;
  const std::string_view word = text.substr(0, end);
  while (end < text.size() && isBlank(text[end])) ++end;
  text.remove_prefix(end);
  return word;
}

bool isUtf8(std::string_view text);
/// Fails unless the text is valid UTF-8.
void requireUtf8(std::string_view text);

/// Normalizes a name, category or word for comparison: NFKC, case folding, trimming, and plain
/// dashes and apostrophes. Fails unless the text is valid UTF-8.
std::string normalizeText(std::string_view text);
/// The same without an allocation for ASCII. The result is a view of `text` or of `buffer`.
std::string_view normalizeText(std::string_view text, std::string& buffer);

/// Tokenizes normalized text. A word is a run of letters, digits and marks, or else a single
/// Chinese character, kana or emoji.
void tokenizeWords(std::string_view text, std::vector<std::string_view>& words);

}  // namespace paddle
