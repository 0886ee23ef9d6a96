#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <string>
#include "paddle/base/Library.h"

namespace paddle {

/// A user's shared library that rescores the hypotheses of a beam search, with v1's C signatures.
struct ScoringLibrary {
  explicit ScoringLibrary(const std::string& path)
      : start(loadFunction<Start>(path.c_str(), "start_calc_prob")),
        score(loadFunction<Score>(path.c_str(), "calc_prob")),
        finish(loadFunction<Finish>(path.c_str(), "finish_calc_prob")) {}

  /// Returns a handle for a live hypothesis.
  using Start = int(size_t length, int* ids);
  /// Returns the new total score of one extension of it. −∞ discards the extension.
  using Score = float(int handle, size_t length, int* ids, float total, bool isFinished);
  using Finish = void(int handle);

  Start* start;
  Score* score;
  Finish* finish;
};

struct BeamSearchSettings {
  int32_t width = 1;
  int32_t resultCount = 1;
  int32_t maxLength = 1;
  int32_t endId = 0;
  bool useLogProbabilities = true;  // If false, the step gives scores, not probabilities.
  std::optional<ScoringLibrary> library;
};

/// The beam of one sample. Its hypotheses are stored as a tree of tokens with back pointers.
class Beam {
 public:
  static constexpr int32_t kRoot = -1;

  /// The last token of a hypothesis.
  struct Token {
    int32_t id = 0;
    float score = 0;
    float total = 0;  // The score of the whole hypothesis.
    int32_t previous = kRoot;
    int32_t step = 0;
    int32_t row = 0;  // Its row in that step's batch, which has all samples.
  };

  explicit Beam(const BeamSearchSettings& settings) : settings_(settings) {}

  /// 0 once the search is over.
  int64_t liveCount() const { return std::ssize(live_); }
  const Token& live(int64_t i) const { return tokens_[live_[i]]; }

  /// Adds the `width` likeliest extensions of live hypothesis i, which is `row` of the step's
  /// batch.
  void extendByTopK(int64_t i, int32_t row, std::span<const float> probabilities);
  void extend(int64_t i, int32_t row, int32_t id, float score);
  /// Ends a step: the best extensions become the live hypotheses.
  void advance();

  /// The finished hypotheses, best first.
  std::vector<std::vector<Token>> results() const;

 private:
  bool ends(int32_t id) const { return id == settings_.endId || step_ + 1 == settings_.maxLength; }
  float totalOf(int64_t i) const { return live_[i] == kRoot ? 0 : live(i).total; }
  std::vector<int> idsOf(int64_t i) const;
  int32_t keep(const Token& token);

  const BeamSearchSettings& settings_;
  int32_t step_ = 0;
  std::vector<Token> tokens_;
  std::vector<int32_t> live_{kRoot};
  std::vector<Token> extensions_;
  std::vector<Token> finished_;
};

}  // namespace paddle
