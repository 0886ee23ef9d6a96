#include "paddle/data/tables/TextNormalization.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

const uint8_t* bytesOf(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

bool isAscii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }

/// Removes the first character from `text`. Negative if that is not UTF-8.
int32_t takeCharacter(std::string_view& text) {
  int32_t character = static_cast<unsigned char>(text.front());
  const ssize_t length =
      isAscii(text.front()) ? 1 : utf8proc_iterate(bytesOf(text), std::ssize(text), &character);
  text.remove_prefix(std::max<ssize_t>(length, 1));
  return length < 0 ? -1 : character;
}

enum class Role { kBetweenWords, kPartOfWord, kWholeWord };

Role roleOf(int32_t character) {
  const auto isIn = [&](int32_t first, int32_t last) {
    return character >= first && character <= last;
  };
  if (character < 0x80)
    return isIn('a', 'z') || isIn('0', '9') ? Role::kPartOfWord : Role::kBetweenWords;
  const utf8proc_category_t category = utf8proc_category(character);
  if (category == UTF8PROC_CATEGORY_SO) return Role::kWholeWord;
  if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO)
    return Role::kBetweenWords;
  const bool isKanaOrHan = isIn(0x3040, 0x30FF) || isIn(0x3400, 0x9FFF) || isIn(0x20000, 0x3FFFF);
  return isKanaOrHan ? Role::kWholeWord : Role::kPartOfWord;
}

}  // namespace

bool isUtf8(std::string_view text) {
  while (!text.empty()) {
    if (takeCharacter(text) < 0) return false;
  }
  return true;
}

void requireUtf8(std::string_view text) {
  if (!isUtf8(text))
    fail("{:?} is not UTF-8; save the file as UTF-8, or give its encoding=, such as \"cp1252\"",
         text.substr(0, 40));
}

std::string normalizeText(std::string_view text) {
  if (std::ranges::all_of(text, isAscii)) {
    std::string lower(trimBlanks(text));
    for (char& letter : lower)
      letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return lower;
  }
  requireUtf8(text);
  constexpr int kOptions = UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE |
                           UTF8PROC_CASEFOLD | UTF8PROC_IGNORE | UTF8PROC_LUMP;
  uint8_t* mapped = nullptr;
  const ssize_t length = utf8proc_map(bytesOf(text), std::ssize(text), &mapped,
                                      static_cast<utf8proc_option_t>(kOptions));
  if (length < 0) throw std::bad_alloc();
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(mapped, std::free);
  return std::string(
      trimBlanks({reinterpret_cast<const char*>(mapped), static_cast<size_t>(length)}));
}

void tokenizeWords(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  const char* wordStart = text.data();
  while (!text.empty()) {
    const char* start = text.data();
    const Role role = roleOf(takeCharacter(text));
    if (role == Role::kPartOfWord) continue;
    if (wordStart != start) words.emplace_back(wordStart, start);
    if (role == Role::kWholeWord) words.emplace_back(start, text.data());
    wordStart = text.data();
  }
  if (wordStart != text.data()) words.emplace_back(wordStart, text.data());
}

}  // namespace paddle
