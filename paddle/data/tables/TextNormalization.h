#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace paddle {

bool isUtf8(std::string_view text);
/// Refuses text that is not UTF-8.
void requireUtf8(std::string_view text);

/// The spelling by which names, categories and words are compared: in NFKC, without letter case or
/// blanks around it, and with plain dashes and apostrophes. Refuses text that is not UTF-8.
std::string folded(std::string_view text);

/// Fills `words` from a folded text. A word is a run of letters, digits and marks, or else a single
/// Chinese character, kana or emoji.
void findWords(std::string_view text, std::vector<std::string_view>& words);

}  // namespace paddle
