#pragma once

#include "paddle/generation/Decoder.h"
#include "paddle/generation/SearchOptions.h"

namespace paddle {

struct Completion {
  TokenIds ids;      // Without the prompt, and with the end token if it came.
  double score = 0;  // The natural logarithm of their probability under the model.
};

struct PromptBatch {
  std::vector<TokenIds> prompts;   // None is empty, or longer than the model can read.
  std::vector<HostTensor> inputs;  // As for `Decoder::start`.
  int64_t firstPrompt = 0;  // Its number among all prompts, from which its samples are drawn.
};

/// Greedy search, beam search or sampling. A continuation ends with one of `endIds`, after
/// `maxTokens`, or when the model can read no more. Returns those of each prompt; a beam's come
/// best first.
std::vector<std::vector<Completion>> generate(Decoder& decoder, const PromptBatch& batch,
                                              const SearchOptions& options, const TokenIds& endIds,
                                              RandomKey key);

}  // namespace paddle
