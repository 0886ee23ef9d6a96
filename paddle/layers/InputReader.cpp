#include "paddle/layers/InputReader.h"

namespace paddle {

Value InputReader::any(int i) const {
  if (i >= inputCount()) fail("it needs at least {} inputs, and has {}", i + 1, inputCount());
  return lowering_.layer(names_[i]);
}

void InputReader::failKind(int i, std::string_view wanted) const {
  const Type type = any(i).type();
  fail("it needs {}, but {} gives {}", wanted, describeInput(i), describe(type.kind, type.level));
}

Value InputReader::dense(int i) const {
  if (!any(i).type().isDense()) failKind(i, describe(Kind::kDense));
  return any(i);
}

Value InputReader::dense(int i, int64_t width) const {
  const Value value = dense(i);
  if (value.width() != width) {
    fail("it needs an input of size {}, but {} has size {}", width, describeInput(i),
         value.width());
  }
  return value;
}

Value InputReader::denseOrSparse(int i) const {
  if (any(i).type().kind == Kind::kId) {
    failKind(i, "a dense_vector or a sparse vector (ids go into an embedding_layer)");
  }
  return any(i);
}

std::vector<Value> InputReader::allDense() const {
  std::vector<Value> values{dense(0)};
  for (int i = 1; i < inputCount(); ++i) values.push_back(dense(i));
  return values;
}

Value InputReader::ids(int i, IdLimit limit) const {
  const Value value = any(i);
  if (value.type().kind != Kind::kId) failKind(i, describe(Kind::kId));
  value.info().idLimits.push_back(std::move(limit));
  return value;
}

Value InputReader::labels(int i, Value scores) const {
  return ids(i, {.count = scores.width(),
                 .reason = fmt::format("{} has {} classes", origin().describe(), scores.width())});
}

Value InputReader::rowIds(int i, int64_t rows) const {
  return ids(i, {.count = rows,
                 .allowsPadding = true,
                 .reason = fmt::format("the table of {} has {} rows", origin().describe(), rows)});
}

}  // namespace paddle
