#pragma once

#include "paddle/cli/generate/TokenCodec.h"
#include "paddle/generation/Search.h"
#include "paddle/trainer/Session.h"

namespace paddle {

/// How a job's texts become prompts, and its continuations texts: the tokens that the flags or the
/// checkpoint give, and the special ones among them.
class TextFormat {
 public:
  /// `ids` is the data layer that is generated, and `output` the layer of its probabilities.
  TextFormat(Session& session, const LayerConfig& ids, const LayerConfig& output);

  const TokenIds& endIds() const { return special_.ends; }

  TokenIds promptOf(const std::string& text) const { return promptOf(codec_->encode(text)); }
  /// Adds the begin token, and drops what a tokenizer has appended. Fails if nothing is left, or if
  /// an id is out of range.
  TokenIds promptOf(TokenIds ids) const;

  /// Without the begin token.
  std::string textOf(const TokenIds& prompt) const { return codec_->decode({}, shown(prompt)); }
  /// Without the end token.
  std::string textOf(const TokenIds& prompt, const Completion& continuation) const;

 private:
  void openCodec(Session& session, const LayerConfig& output);
  void applyTokenFlags(const Options::Generation& flags, const LayerConfig& output);
  TokenIds shown(const TokenIds& prompt) const;

  const LayerConfig& ids_;
  std::unique_ptr<TokenCodec> codec_;
  TokenCodec::SpecialTokens special_;
};

}  // namespace paddle
