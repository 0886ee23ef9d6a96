#include "paddle/cli/generate/TokenCodec.h"

#include <fmt/ranges.h>

#include <sstream>
#include <unordered_map>

#include "paddle/base/Files.h"
#include "paddle/base/Text.h"
#include "paddle/data/tables/CellTokens.h"
#include "paddle/data/tables/Vocabulary.h"

namespace paddle {
namespace {

/// The id of each of the words between the text's blanks.
template <class IdOf>
TokenIds idsOfWords(const std::string& text, const IdOf& idOf) {
  TokenIds ids;
  std::istringstream words(text);
  for (std::string word; words >> word;) ids.push_back(idOf(word));
  return ids;
}

class NumberCodec : public TokenCodec {
 public:
  TokenIds encode(const std::string& text) const override {
    return idsOfWords(text, [&](const std::string& word) { return idOf(word); });
  }
  std::string decode(const TokenIds& prompt, const TokenIds& ids) const override {
    return fmt::format("{}{}", prompt.empty() || ids.empty() ? "" : " ", fmt::join(ids, " "));
  }
  int32_t idOf(const std::string& token) const override {
    if (const std::optional<int32_t> id = parsed<int32_t>(token)) return *id;
    fail("'{}' is not an id, and the model has no tokenizer; for text, give --vocabulary=FILE",
         token);
  }
};

class VocabularyCodec : public TokenCodec {
 public:
  VocabularyCodec(std::string path, Range sizes, bool isDelimited)
      : path_(std::move(path)), isDelimited_(isDelimited) {
    for (const std::string& line : readLines(path_)) {
      tokens_.push_back(line.substr(0, line.find('\t')));
      ids_.emplace(tokens_.back(), static_cast<int32_t>(tokens_.size()) - 1);
      longest_ = std::max(longest_, tokens_.back().size());
    }
    if (!sizes.contains(std::ssize(tokens_))) {
      fail("{} has {} tokens, but the model has {}", path_, tokens_.size(),
           std::clamp<int64_t>(std::ssize(tokens_), sizes.begin, sizes.end - 1));
    }
  }

  TokenIds encode(const std::string& text) const override {
    if (isDelimited_)
      return idsOfWords(text, [&](const std::string& word) { return idOrUnknown(word); });
    TokenIds ids;
    for (size_t at = 0; at < text.size();) {
      const std::string token = longestToken(std::string_view(text).substr(at));
      ids.push_back(idOrUnknown(token));
      at += token.size();
    }
    return ids;
  }

  std::string decode(const TokenIds& prompt, const TokenIds& ids) const override {
    std::string text;
    for (size_t i = 0; i < ids.size(); ++i) {
      if (isDelimited_ && (i > 0 || !prompt.empty())) text += ' ';
      text += ids[i] < std::ssize(tokens_) ? tokens_[ids[i]] : std::to_string(ids[i]);
    }
    return text;
  }

  int32_t idOf(const std::string& token) const override {
    if (!ids_.contains(token)) fail("{} has no token '{}'", path_, token);
    return ids_.at(token);
  }

  SpecialTokens specialTokens() const override {
    SpecialTokens special;
    if (ids_.contains("<s>")) special.begin = idOf("<s>");
    for (const char* end : {"</s>", "<e>"}) {
      if (ids_.contains(end)) special.ends.push_back(idOf(end));
    }
    return special;
  }

 private:
  int32_t idOrUnknown(const std::string& token) const {
    return idOf(!ids_.contains(token) && ids_.contains("<unk>") ? "<unk>" : token);
  }

  /// The longest token that the text begins with, or else its first character.
  std::string longestToken(std::string_view text) const {
    for (std::string start(text.substr(0, longest_)); !start.empty(); start.pop_back()) {
      if (ids_.contains(start)) return start;
    }
    size_t bytes = 1;
    while (bytes < text.size() && (static_cast<unsigned char>(text[bytes]) & 0xC0) == 0x80) ++bytes;
    return std::string(text.substr(0, bytes));
  }

  std::string path_;
  bool isDelimited_;
  std::vector<std::string> tokens_;
  std::unordered_map<std::string, int32_t> ids_;
  size_t longest_ = 0;
};

class TableCodec : public TokenCodec {
 public:
  explicit TableCodec(const InputSchema& input) : input_(input), vocabulary_(input) {}

  TokenIds encode(const std::string& text) const override {
    std::string buffer;
    std::vector<std::string_view> tokens;
    splitText(text, input_.declared().split(), buffer, tokens);
    TokenIds ids;
    for (const std::string_view token : tokens) ids.push_back(vocabulary_.find(0, token));
    return ids;
  }

  std::string decode(const TokenIds& prompt, const TokenIds& ids) const override {
    const std::string text = textOfIds(input_, ids);
    const bool isJoined = input_.declared().split() == TableInput::CHARS;
    return isJoined || prompt.empty() || text.empty() ? text : " " + text;
  }

  int32_t idOf(const std::string& token) const override {
    const int32_t id = vocabulary_.find(0, token);
    if (input_.vocabulary(id) != token)
      fail("the vocabulary of '{}' has no token '{}'", input_.declared().layer(), token);
    return id;
  }

  SpecialTokens specialTokens() const override {
    SpecialTokens special;
    if (input_.declared().adds_start()) special.begin = kStartWord;
    special.ends.push_back(kEndWord);
    return special;
  }

 private:
  InputSchema input_;
  Vocabulary vocabulary_;
};

class TokenizerCodec : public TokenCodec {
 public:
  TokenizerCodec(PythonHost& python, const std::string& json, std::string source)
      : python_(python), source_(std::move(source)) {
    host::Request request;
    request.mutable_open_tokenizer()->set_json(json);
    request.mutable_open_tokenizer()->set_source(source_);
    handle_ = python_.call(request).tokenizer();
  }

  TokenIds encode(const std::string& text) const override {
    host::Request request;
    request.mutable_tokenize()->set_tokenizer(handle_);
    request.mutable_tokenize()->add_texts(text);
    const std::string bytes = python_.call(request).tokens().ids();
    TokenIds ids(bytes.size() / sizeof(int32_t));
    std::ranges::copy(bytes, reinterpret_cast<char*>(ids.data()));
    return ids;
  }

  std::string decode(const TokenIds& prompt, const TokenIds& ids) const override {
    host::Request request;
    request.mutable_detokenize()->set_tokenizer(handle_);
    host::Detokenize::Continuation& continuation =
        *request.mutable_detokenize()->add_continuations();
    continuation.mutable_prompt()->Add(prompt.begin(), prompt.end());
    continuation.mutable_ids()->Add(ids.begin(), ids.end());
    return python_.call(request).texts().texts(0);
  }

  int32_t idOf(const std::string& token) const override {
    host::Request request;
    request.mutable_find_token()->set_tokenizer(handle_);
    request.mutable_find_token()->set_token(token);
    const int32_t id = python_.call(request).token_id();
    if (id < 0) fail("the tokenizer of {} has no token '{}'", source_, token);
    return id;
  }

  /// What it appends, such as BERT's [SEP], is what an empty text and another both end with.
  SpecialTokens specialTokens() const override {
    const TokenIds empty = encode("");
    const TokenIds other = encode("a");
    const auto shared = std::mismatch(empty.rbegin(), empty.rend(), other.rbegin(), other.rend());
    SpecialTokens special{.beginsOnlyEmptyText = true};
    if (other != empty) special.appended.assign(shared.first.base(), empty.end());
    if (!special.appended.empty()) special.ends = {special.appended.front()};
    return special;
  }

 private:
  PythonHost& python_;
  std::string source_;
  int32_t handle_ = 0;
};

}  // namespace

std::vector<std::string> readLines(const std::string& path) {
  const std::string text = readText(path);
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n'))
    lines.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::unique_ptr<TokenCodec> numberCodec() { return std::make_unique<NumberCodec>(); }

std::unique_ptr<TokenCodec> vocabularyCodec(const std::string& path, Range sizes,
                                            bool isDelimited) {
  return std::make_unique<VocabularyCodec>(path, sizes, isDelimited);
}

std::unique_ptr<TokenCodec> tableCodec(const InputSchema& input) {
  return std::make_unique<TableCodec>(input);
}

std::unique_ptr<TokenCodec> tokenizerCodec(PythonHost& python, const std::string& json,
                                           const std::string& source) {
  return std::make_unique<TokenizerCodec>(python, json, source);
}

}  // namespace paddle
