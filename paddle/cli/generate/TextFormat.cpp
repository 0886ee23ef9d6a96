#include "paddle/cli/generate/TextFormat.h"

namespace paddle {
namespace {

/// The model whose tokenizer as_tokens applies to that data layer, or else the model that reads it.
const PretrainedModel* pretrainedModelOf(const TrainerConfig& config, const std::string& layer) {
  const auto& models = config.model_config().pretrained();
  for (const DataConfig* data : {&config.data_config(), &config.test_data_config()}) {
    for (const TableInput& input : data->table().inputs()) {
      if (input.layer() != layer || input.kind() != TableInput::TOKENS) continue;
      const auto model = std::ranges::find(models, input.tokenizer(), &PretrainedModel::source);
      if (model != models.end()) return &*model;
    }
  }
  for (const PretrainedModel& model : models) {
    if (std::ranges::count(model.networks(), layer, &PretrainedModel::Network::input_layer) > 0)
      return &model;
  }
  return nullptr;
}

const InputSchema* savedWordsOf(const TrainerConfig& config, const std::string& layer) {
  for (const InputSchema& input : config.table_schema().inputs()) {
    const bool hasWords = input.declared().kind() == TableInput::WORD_SEQUENCE;
    if (input.declared().layer() == layer && hasWords && !input.vocabulary().empty()) return &input;
  }
  return nullptr;
}

const std::string* tokenizerOf(const PretrainedModel* model) {
  if (!model) return nullptr;
  const auto file =
      std::ranges::find(model->files(), "tokenizer.json", &PretrainedModel::File::name);
  return file == model->files().end() ? nullptr : &file->content();
}

}  // namespace

TextFormat::TextFormat(Session& session, const LayerConfig& ids, const LayerConfig& output)
    : ids_(ids) {
  openCodec(session, output);
  applyTokenFlags(session.options().generation, output);
}

void TextFormat::openCodec(Session& session, const LayerConfig& output) {
  const Options::Generation& flags = session.options().generation;
  const PretrainedModel* model = pretrainedModelOf(session.config(), ids_.name());
  if (flags.vocabulary.ends_with(".json")) {
    codec_ = tokenizerCodec(session.python(), readText(flags.vocabulary), flags.vocabulary);
  } else if (!flags.vocabulary.empty()) {
    const Range sizes{static_cast<int64_t>(output.size()), static_cast<int64_t>(ids_.size()) + 1};
    codec_ = vocabularyCodec(flags.vocabulary, sizes, flags.isDelimited);
  } else if (const std::string* json = tokenizerOf(model)) {
    codec_ = tokenizerCodec(session.python(), *json, model->source());
  } else if (const InputSchema* words = savedWordsOf(session.config(), ids_.name())) {
    codec_ = tableCodec(*words);
  } else {
    codec_ = numberCodec();
  }
  special_ = codec_->specialTokens();
  if (!model) return;
  if (model->has_bos_id() && !special_.begin) {
    special_.begin = model->bos_id();
    special_.beginsOnlyEmptyText = true;
  }
  special_.ends.insert(special_.ends.end(), model->eos_ids().begin(), model->eos_ids().end());
}

void TextFormat::applyTokenFlags(const Options::Generation& flags, const LayerConfig& output) {
  const auto idOf = [&](const char* flag, const std::string& token, const LayerConfig& layer) {
    try {
      const int32_t id = codec_->idOf(token);
      if (id < 0 || std::cmp_greater_equal(id, layer.size()))
        fail("id {} is out of range: layer '{}' has size {}", id, layer.name(), layer.size());
      return id;
    } catch (const Error& error) {
      fail("--{}: {}", flag, error.what());
    }
  };
  if (const std::optional<std::string>& token = flags.beginToken) {
    special_.begin.reset();
    if (!token->empty()) special_.begin = idOf("begin_token", *token, ids_);
    special_.beginsOnlyEmptyText = false;
  }
  if (const std::optional<std::string>& token = flags.endToken) {
    special_.ends.clear();
    if (!token->empty()) special_.ends.push_back(idOf("end_token", *token, output));
  }
}

TokenIds TextFormat::promptOf(TokenIds ids) const {
  const TokenIds& appended = special_.appended;
  if (ids.size() >= appended.size() && std::equal(appended.rbegin(), appended.rend(), ids.rbegin()))
    ids.resize(ids.size() - appended.size());
  if (special_.begin &&
      (ids.empty() || (ids[0] != special_.begin && !special_.beginsOnlyEmptyText)))
    ids.insert(ids.begin(), *special_.begin);
  if (ids.empty()) fail("the prompt is empty, so it needs a --begin_token to start from");
  for (const int32_t id : ids) {
    if (id < 0 || std::cmp_greater_equal(id, ids_.size()))
      fail("id {} is out of range: data layer '{}' has size {}", id, ids_.name(), ids_.size());
  }
  return ids;
}

std::string TextFormat::textOf(const TokenIds& prompt, const Completion& continuation) const {
  TokenIds ids = continuation.ids;
  if (std::ranges::count(special_.ends, ids.back()) > 0) ids.pop_back();
  return codec_->decode(shown(prompt), ids);
}

TokenIds TextFormat::shown(const TokenIds& prompt) const {
  return {prompt.begin() + (prompt[0] == special_.begin ? 1 : 0), prompt.end()};
}

}  // namespace paddle
