#include "paddle/data/tables/TextNormalization.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "paddle/base/Error.h"
#include "paddle/data/tables/ByteScan.h"

namespace paddle {
namespace {

const uint8_t* bytesOf(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

bool isAscii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }

/// The bitwise or of `test(word)`, over 64-bit words that cover the text.
template <class Test>
uint64_t anyWordOf(std::string_view text, const Test& test) {
  uint64_t word = 0;
  if (text.size() < sizeof word) {
    for (const char letter : text) word = word << 8 | static_cast<unsigned char>(letter);
    return test(word);
  }
  uint64_t found = 0;
  for (size_t i = 0; i < text.size(); i += sizeof word) {
    std::memcpy(&word, &text[std::min(i, text.size() - sizeof word)], sizeof word);
    found |= test(word);
  }
  return found;
}

constexpr uint64_t kEachByte = 0x0101010101010101;

bool isAllAscii(std::string_view text) {
  return (anyWordOf(text, std::identity()) & 0x80 * kEachByte) == 0;
}

/// For a word of ASCII: 0x80 in each byte that is a capital letter.
uint64_t capitalsIn(uint64_t word) {
  return (word + (0x80 - 'A') * kEachByte) & ~(word + (0x7F - 'Z') * kEachByte) & 0x80 * kEachByte;
}

void lowerAscii(std::string& text) {
  const size_t size = text.size();
  uint64_t word = 0;
  text.resize(size + sizeof word);
  for (char* at = text.data(); at < text.data() + size; at += sizeof word) {
    std::memcpy(&word, at, sizeof word);
    word |= capitalsIn(word) >> 2;
    std::memcpy(at, &word, sizeof word);
  }
  text.resize(size);
}

[[gnu::flatten]] void tokenizeAscii(std::string_view text, std::vector<std::string_view>& words) {
  const auto isPartOfWord = [](ByteVector c) {
    return ((c >= 'a') & (c <= 'z')) | ((c >= '0') & (c <= '9'));
  };
  // The edges alternate between the start of a word and its end.
  thread_local std::vector<uint32_t> threadsEdges;
  std::vector<uint32_t>& edges = threadsEdges;
  size_t count = 0;
  forEachByteMask(text, isPartOfWord, [&](size_t offset, uint64_t mask) {
    if (edges.size() <= count + 64) edges.resize(2 * count + 65);
    uint32_t* next = &edges[count];
    forEachSetBit(mask ^ (mask << 1 | count % 2), [&](int index) { *next++ = offset + index; });
    count = next - edges.data();
  });
  if (count % 2 != 0) edges[count++] = text.size();
  words.resize(count / 2);
  for (size_t i = 0; i < words.size(); ++i)
    words[i] = {text.data() + edges[2 * i], text.data() + edges[2 * i + 1]};
}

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

/// The part of `normalizeText` that needs a copy.
[[gnu::noinline]] std::string_view foldText(std::string_view text, std::string& buffer) {
  if (isAllAscii(text)) {
    lowerAscii(buffer = trimBlanks(text));
    return buffer;
  }
  requireUtf8(text);
  constexpr int kOptions = UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE |
                           UTF8PROC_CASEFOLD | UTF8PROC_IGNORE | UTF8PROC_LUMP;
  uint8_t* mapped = nullptr;
  const ssize_t length = utf8proc_map(bytesOf(text), std::ssize(text), &mapped,
                                      static_cast<utf8proc_option_t>(kOptions));
  if (length < 0) throw std::bad_alloc();
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(mapped, std::free);
  return buffer = trimBlanks({reinterpret_cast<const char*>(mapped), static_cast<size_t>(length)});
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
  std::string buffer;
  return std::string(normalizeText(text, buffer));
}

std::string_view normalizeText(std::string_view text, std::string& buffer) {
  const auto mayChange = [](uint64_t word) { return (word & 0x80 * kEachByte) | capitalsIn(word); };
  if (anyWordOf(text, mayChange) == 0) return trimBlanks(text);
  return foldText(text, buffer);
}

[[gnu::noinline]] void tokenizeWords(std::string_view text, std::vector<std::string_view>& words) {
  if (isAllAscii(text)) return tokenizeAscii(text, words);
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
