#include "paddle/data/tables/Tokenizer.h"

#include <algorithm>

#include "paddle/data/PythonHost.h"

namespace paddle {
namespace {

const std::string& tokenizerJson(const TableInput& input, const ModelConfig& model) {
  for (const PretrainedModel& pretrained : model.pretrained()) {
    if (pretrained.source() != input.tokenizer()) continue;
    for (const PretrainedModel::File& file : pretrained.files()) {
      if (file.name() == "tokenizer.json" && file.has_content()) return file.content();
    }
  }
  fail("data layer '{}': the config does not hold the tokenizer.json of '{}'", input.layer(),
       input.tokenizer());
}

void assignInts(const std::string& bytes, std::vector<int32_t>& ints) {
  ints.resize(bytes.size() / sizeof(int32_t));
  std::ranges::copy(bytes, reinterpret_cast<char*>(ints.data()));
}

}  // namespace

Tokenizer::Tokenizer(const InputSchema& schema, const TokenizerSource& source)
    : python_(source.python()) {
  const TableInput& declared = schema.declared();
  if (schema.positions_size() > 2)
    fail("data layer '{}': as_tokens takes one column or two", declared.layer());
  host::Request request;
  host::OpenTokenizer& open = *request.mutable_open_tokenizer();
  open.set_json(tokenizerJson(declared, source.model));
  open.set_source(declared.tokenizer());
  if (declared.max_length() > 0) open.set_max_length(declared.max_length());
  if (declared.has_last_next_token()) open.set_last_next_token(declared.last_next_token());
  handle_ = python_.call(request).tokenizer();
}

void Tokenizer::encode(std::span<const TableRow> rows, size_t input, HostTensor& column) const {
  host::Request request;
  host::Tokenize& texts = *request.mutable_tokenize();
  texts.set_tokenizer(handle_);
  for (const TableRow& row : rows) {
    row.forEachCell(input, [&](size_t index, std::string_view cell) {
      (index == 0 ? texts.add_texts() : texts.add_second_texts())->assign(cell);
    });
  }
  const host::Reply reply = python_.call(request);
  assignInts(reply.tokens().ids(), column.ids);
  assignInts(reply.tokens().sequence_starts(), column.sequences.starts);
}

}  // namespace paddle
