#pragma once

#include <array>
#include <functional>
#include <span>

#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/proto/Tables.pb.h"

namespace paddle {

/// The first ids in the vocabulary of a sequence, as in v1's demos.
enum SpecialWord { kStartWord, kEndWord, kUnknownWord };
inline constexpr std::array<std::string_view, 3> kSpecialWords{"<s>", "<e>", "<unk>"};

/// Maps an input's categories or words to ids.
class Vocabulary {
 public:
  explicit Vocabulary(const InputSchema& schema);

  /// For a token that is not listed, the id of the column's rare ones, or −1 if it has none.
  int32_t find(int32_t column, std::string_view token) const {
    const auto found = ids_[column].find(token);
    return found == ids_[column].end() ? unknownIds_[column] : found->second;
  }
  bool contains(int32_t column, std::string_view token) const {
    return ids_[column].contains(token);
  }

 private:
  std::vector<ByText<int32_t>> ids_;
  std::vector<int32_t> unknownIds_;
};

/// Counts the tokens of the training rows, in bounded memory. Whenever it is full it forgets the
/// rarer half, as word2vec does, so counts are exact only until then.
class VocabularyBuilder {
 public:
  /// The limit for a vocabulary whose data layer has no size.
  static constexpr int64_t kMaxSize = 1'000'000;

  explicit VocabularyBuilder(const InputSchema& schema, int64_t maxTokens = 2 * kMaxSize);

  void add(int32_t column, std::string_view token);
  /// How many distinct tokens it holds.
  int64_t size() const { return size_; }
  /// Calls `visit(column, token, count)`.
  void forEach(const std::function<void(int32_t, const std::string&, int64_t)>& visit) const;

  /// Sets the vocabulary: the commonest tokens that reach `min_count` and fit the size, if there is
  /// one.
  void writeTo(InputSchema& schema) const;

 private:
  void forgetRarerHalf();

  std::vector<ByText<int64_t>> counts_;  // By column.
  std::vector<bool> hasForgotten_;
  int64_t maxTokens_;
  int64_t size_ = 0;
  int64_t bytes_ = 0;
};

/// Joins the tokens of a sequence's ids, without those that start and end it.
std::string textOfIds(const InputSchema& schema, std::span<const int32_t> ids);

}  // namespace paddle
