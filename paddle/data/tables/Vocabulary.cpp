#include "paddle/data/tables/Vocabulary.h"

#include <glog/logging.h>

#include <algorithm>
#include <tuple>

#include "paddle/data/tables/CellTokens.h"

namespace paddle {
namespace {

struct CountedToken {
  int32_t column;
  int64_t count;
  std::string_view text;
};

bool isCommoner(const CountedToken& a, const CountedToken& b) {
  return std::tie(b.count, a.column, a.text) < std::tie(a.count, b.column, b.text);
}

}  // namespace

Vocabulary::Vocabulary(const InputSchema& schema) : ids_(tokenColumns(schema)) {
  const bool isSequence = schema.declared().kind() == TableInput::WORD_SEQUENCE;
  unknownIds_.assign(ids_.size(), isSequence ? kUnknownWord : -1);
  for (int32_t id = 0; id < schema.vocabulary_size(); ++id) {
    const int32_t column = schema.vocabulary_columns().empty() ? 0 : schema.vocabulary_columns(id);
    ids_[column].emplace(schema.vocabulary(id), id);
    if (!isSequence && schema.vocabulary(id) == kRareCategory) unknownIds_[column] = id;
  }
}

VocabularyBuilder::VocabularyBuilder(const InputSchema& schema, int64_t maxTokens)
    : counts_(tokenColumns(schema)),
      hasForgotten_(counts_.size()),
      maxTokens_(std::max(maxTokens, int64_t{2} * schema.size())) {}

void VocabularyBuilder::add(int32_t column, std::string_view token) {
  if (const auto found = counts_[column].find(token); found != counts_[column].end()) {
    ++found->second;
    return;
  }
  constexpr int64_t kMeanBytes = 64;
  if (size_ >= maxTokens_ || bytes_ >= maxTokens_ * kMeanBytes) forgetRarerHalf();
  counts_[column].emplace(token, 1);
  ++size_;
  bytes_ += std::ssize(token);
}

void VocabularyBuilder::forgetRarerHalf() {
  std::vector<int64_t> all;
  for (const ByText<int64_t>& counts : counts_) {
    for (const auto& [token, count] : counts) all.push_back(count);
  }
  const auto median = all.begin() + (size_ - 1) / 2;
  std::ranges::nth_element(all, median);
  for (size_t column = 0; column < counts_.size(); ++column) {
    const auto forgotten = std::erase_if(counts_[column], [&](const auto& entry) {
      if (entry.second <= *median) bytes_ -= std::ssize(entry.first);
      return entry.second <= *median;
    });
    size_ -= static_cast<int64_t>(forgotten);
    if (forgotten > 0) hasForgotten_[column] = true;
  }
}

void VocabularyBuilder::forEach(
    const std::function<void(int32_t, const std::string&, int64_t)>& visit) const {
  for (int32_t column = 0; column < std::ssize(counts_); ++column) {
    for (const auto& [token, count] : counts_[column]) visit(column, token, count);
  }
}

void VocabularyBuilder::writeTo(InputSchema& schema) const {
  const TableInput& declared = schema.declared();
  const bool isSequence = declared.kind() == TableInput::WORD_SEQUENCE;
  std::vector<bool> hasRare = hasForgotten_;
  std::vector<CountedToken> tokens;
  int64_t rare = 0;
  for (int32_t column = 0; column < std::ssize(counts_); ++column) {
    for (const auto& [text, count] : counts_[column]) {
      if (isSequence && std::ranges::count(kSpecialWords, text) > 0) continue;
      if (count >= declared.min_count()) {
        tokens.push_back({column, count, text});
      } else {
        hasRare[column] = true;
        ++rare;
      }
    }
  }
  std::ranges::sort(tokens, isCommoner);

  // An id for rare categories exists only if training has some, since its weights would otherwise
  // stay as they were drawn.
  const auto specialIds = [&]() -> int64_t {
    if (isSequence) return kSpecialWords.size();
    return hasCategories(declared) ? std::ranges::count(hasRare, true) : 0;
  };
  const int64_t room = schema.has_size() ? schema.size() : kMaxSize;
  int64_t cut = 0;
  for (int64_t special = specialIds(); std::ssize(tokens) + special > room; ++cut) {
    if (tokens.size() <= 1)
      fail("data layer '{}' has size {}, which is too small; leave it out", declared.layer(), room);
    if (!hasRare[tokens.back().column]) {
      hasRare[tokens.back().column] = true;
      special = specialIds();
    }
    tokens.pop_back();
  }
  LOG(INFO) << fmt::format(
      "The vocabulary of '{}' has {} {}{}{}", declared.layer(), tokens.size(),
      hasCategories(declared) ? "categories" : "words",
      rare > 0 ? fmt::format(". {} more occur under {} times", rare, declared.min_count()) : "",
      cut > 0 ? fmt::format(". A size of {} has no room for the {} rarest", room, cut) : "");

  for (int32_t column = 0; column < std::ssize(counts_); ++column) {
    if (hasCategories(declared) && hasRare[column]) tokens.push_back({column, 0, kRareCategory});
  }
  // An empty vocabulary would mean hashing.
  if (tokens.empty() && !isSequence) tokens.push_back({0, 0, kRareCategory});
  std::ranges::stable_sort(tokens, {}, &CountedToken::column);
  for (size_t id = 0; isSequence && id < kSpecialWords.size(); ++id)
    schema.add_vocabulary(std::string(kSpecialWords[id]));
  for (const CountedToken& token : tokens) {
    schema.add_vocabulary(std::string(token.text));
    if (counts_.size() > 1) schema.add_vocabulary_columns(token.column);
  }
}

std::string textOfIds(const InputSchema& schema, std::span<const int32_t> ids) {
  std::string text;
  for (const int32_t id : ids) {
    if (id == kStartWord || id == kEndWord) continue;
    if (!text.empty() && schema.declared().split() != TableInput::CHARS) text += ' ';
    const bool isListed = id >= 0 && id < schema.vocabulary_size();
    text += isListed ? std::string_view(schema.vocabulary(id)) : kSpecialWords[kUnknownWord];
  }
  return text;
}

}  // namespace paddle
