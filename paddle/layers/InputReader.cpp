#include "paddle/layers/InputReader.h"

#include "paddle/ops/dense/Checks.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/image/Pooling.h"
#include "paddle/ops/recurrent/Lstm.h"

namespace paddle {

const LayerConfig& InputReader::inputConfig(int i) const {
  if (i >= inputCount()) fail("it needs at least {} inputs, and has {}", i + 1, inputCount());
  return lowering_.config(names_[i]);
}

Value InputReader::any(int i) const {
  const Value value = lowering_.layer(inputConfig(i).name());
  if (arguments_.empty() || arguments_[i].empty()) return value;
  std::optional<Value> output;
  if (arguments_[i] == "state") output = lstmStepCellState(*value.graph, names_[i]);
  if (arguments_[i] == "mask") output = maxPoolIndices(*value.graph, names_[i]);
  if (!output) {
    fail("{} has no output '{}'; an lstm_step_layer has 'state', and a max pooling 'mask'",
         describeInput(i), arguments_[i]);
  }
  return *output;
}

void InputReader::failKind(int i, std::string_view wanted) const {
  const TensorType type = any(i).type();
  fail("it needs {}, but {} gives {}", wanted, describeInput(i), describe(type.kind, type.level));
}

Value InputReader::dense(int i) const {
  if (!any(i).type().isDense()) failKind(i, describe(TensorKind::kDense));
  return any(i);
}

void InputReader::requireSize(int i, int64_t width) const {
  if (any(i).width() == width) return;
  fail("it needs an input of size {}, but {} has size {}", width, describeInput(i), any(i).width());
}

Value InputReader::dense(int i, int64_t width) const {
  const Value value = dense(i);
  if (width == kVariableWidth) return checkWidthAs(value, any(0), describeInput(i));
  if (value.width() == kVariableWidth) return checkWidth(value, width, describeInput(i));
  requireSize(i, width);
  return value;
}

Value InputReader::sized(int i) const { return dense(i, declaredWidth(dense(i))); }

Value InputReader::sequence(int i) const { return sequence(i, declaredWidth(dense(i))); }

Value InputReader::sequence(int i, int64_t width) const {
  requireLevel(i, SequenceLevel::kSequence);
  return dense(i, width);
}

void InputReader::requireLevel(int i, SequenceLevel level) const {
  const TensorType type = any(i).type();
  if (type.level >= level) return;
  const char* wanted =
      level == SequenceLevel::kNested ? "a nested sequence (_sub_sequence)" : "a sequence";

  // Most layers inherit the level of their first input, so the cause is often a slot's type.
  const LayerConfig* source = &lowering_.config(names_[i]);
  while (source->inputs_size() > 0)
    source = &lowering_.config(source->inputs(0).input_layer_name());
  if (source->type() != "data" || source->name() == names_[i]) failKind(i, wanted);
  const TensorType slot = lowering_.layer(source->name()).type();
  fail("it needs {}, but {} gives {}, made from the {} of data layer '{}'", wanted,
       describeInput(i), describe(type.kind, type.level), describe(slot.kind, slot.level),
       source->name());
}

Value InputReader::denseOrSparse(int i) const {
  if (any(i).type().kind == TensorKind::kId) {
    failKind(i, "a dense_vector or a sparse vector (ids go into an embedding_layer)");
  }
  return any(i).type().isDense() ? sized(i) : any(i);
}

std::vector<Value> InputReader::allDense() const {
  std::vector<Value> values{sized(0)};
  for (int i = 1; i < inputCount(); ++i) values.push_back(sized(i));
  return values;
}

Value InputReader::sparse(int i, int64_t width) const {
  if (!any(i).type().isSparse()) failKind(i, "a sparse vector");
  requireSize(i, width);
  return any(i);
}

Value InputReader::ids(int i) const {
  const Value value = idsOf(any(i));
  if (value.type().kind != TensorKind::kId) failKind(i, describe(TensorKind::kId));
  return value;
}

Value InputReader::ids(int i, IdLimit limit) const {
  const Value value = ids(i);
  if (value.info().slot == ValueInfo::kNone)
    return checkIdRange(value, std::move(limit), describeInput(i));
  // A slot is checked as it is read, where the message can name the sample.
  value.info().idLimits.push_back(std::move(limit));
  return value;
}

Value InputReader::labels(int i, Value scores) const {
  if (scores.width() == kVariableWidth) return checkColumnIds(ids(i), scores, describeInput(i));
  return ids(i,
             {.count = scores.width(),
              .reason = fmt::format("{} has {} classes", location().describe(), scores.width())});
}

Value InputReader::rowIds(int i, int64_t rows) const {
  return ids(i,
             {.count = rows,
              .allowsPadding = true,
              .reason = fmt::format("the table of {} has {} rows", location().describe(), rows)});
}

}  // namespace paddle
