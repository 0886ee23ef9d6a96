#pragma once

#include <memory>
#include <optional>

#include "paddle/data/PythonHost.h"
#include "paddle/generation/KvCache.h"

namespace paddle {

/// Turns text into token ids, and back.
class TokenCodec {
 public:
  /// The tokens that a text begins and ends with, unless flags name others.
  struct SpecialTokens {
    std::optional<int32_t> begin;
    bool beginsOnlyEmptyText = false;  // A tokenizer adds what other texts begin with.
    TokenIds ends;
    TokenIds appended;  // What `encode` puts after each text.
  };

  virtual ~TokenCodec() = default;

  virtual TokenIds encode(const std::string& text) const = 0;
  /// What `ids` add to the text of `prompt`, so the result may begin with a space.
  virtual std::string decode(const TokenIds& prompt, const TokenIds& ids) const = 0;
  /// Fails if there is no such token.
  virtual int32_t idOf(const std::string& token) const = 0;
  virtual SpecialTokens specialTokens() const { return {}; }
};

/// The lines of a vocabulary or of a file of prompts, in which blanks and empty lines count.
std::vector<std::string> readLines(const std::string& path);

/// The text is the ids themselves, with spaces between them.
std::unique_ptr<TokenCodec> numberCodec();

/// A vocabulary file has a token on each line, up to any tab. The number of its lines must be
/// within `sizes`. If it `isDelimited`, a text has spaces between its tokens.
std::unique_ptr<TokenCodec> vocabularyCodec(const std::string& path, Range sizes, bool isDelimited);

/// The vocabulary that a table's `as_word_sequence` saved.
std::unique_ptr<TokenCodec> tableCodec(const InputSchema& input);

/// A Hugging Face tokenizer, which runs in the Python child. `json` is its tokenizer.json.
std::unique_ptr<TokenCodec> tokenizerCodec(PythonHost& python, const std::string& json,
                                           const std::string& source);

}  // namespace paddle
