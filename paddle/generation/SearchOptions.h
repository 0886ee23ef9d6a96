#pragma once

#include <cstdint>

namespace paddle {

/// How the next token is chosen from its probabilities.
struct SamplingOptions {
  double temperature = 0;  // 0: the most probable token.
  int64_t topK = 0;        // 0: no limit.
  double topP = 1;
};

struct SearchOptions {
  int maxTokens = 64;  // Not counting the prompt.
  int numResults = 1;  // For each prompt.
  int beamSize = 1;    // Above 1, `sampling` is not used.
  /// A beam ranks its results by score / length^lengthPenalty. It is 0 or more.
  double lengthPenalty = 0;
  SamplingOptions sampling;

  /// The most sequences that one prompt has at a time.
  int width() const { return beamSize > 1 ? beamSize : numResults; }
};

}  // namespace paddle
