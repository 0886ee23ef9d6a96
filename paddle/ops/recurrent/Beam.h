#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "paddle/ops/recurrent/ScoringLibrary.h"

namespace paddle {

struct SearchRules {
  int32_t width = 1;
  int32_t resultCount = 1;
  int32_t maxLength = 1;
  int32_t endId = 0;
  bool takesLogarithms = true;  // Otherwise the step gives scores, not probabilities.
  std::optional<ScoringLibrary> library;
};

/// The hypotheses of one sample, as a tree of words.
class Beam {
 public:
  static constexpr int32_t kRoot = -1;

  /// A hypothesis, by its last word.
  struct Word {
    int32_t id = 0;
    float score = 0;
    float total = 0;  // Of this word and those before it.
    int32_t previous = kRoot;
    int32_t step = 0;
    int32_t row = 0;  // Where that step computed it, among those of all samples.
  };

  explicit Beam(const SearchRules& rules) : rules_(rules) {}

  /// None once the search is over.
  int64_t liveCount() const { return std::ssize(live_); }
  const Word& live(int64_t i) const { return words_[live_[i]]; }

  /// Offers live hypothesis i its own likeliest words, of which `row` has the probabilities.
  void extendByBest(int64_t i, int32_t row, std::span<const float> probabilities);
  void extend(int64_t i, int32_t row, int32_t id, float score);
  /// Ends a step: the best extensions become the live hypotheses.
  void advance();

  /// The best first.
  std::vector<std::vector<Word>> results() const;

 private:
  bool ends(int32_t id) const { return id == rules_.endId || step_ + 1 == rules_.maxLength; }
  float totalOf(int64_t i) const { return live_[i] == kRoot ? 0 : live(i).total; }
  std::vector<int> idsOf(int64_t i) const;
  int32_t keep(const Word& word);

  const SearchRules& rules_;
  int32_t step_ = 0;
  std::vector<Word> words_;
  std::vector<int32_t> live_{kRoot};
  std::vector<Word> extensions_;
  std::vector<Word> finished_;
};

}  // namespace paddle
