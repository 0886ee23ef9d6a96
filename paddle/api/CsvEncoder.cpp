#include "paddle/api/CsvEncoder.h"

#include "paddle/data/tables/TableCursor.h"

namespace paddle {
namespace {

SampleEncoder encoderWithoutPython(const ModelConfig& model, const TableSchema& schema,
                                   const TableSource& format) {
  if (schema.inputs().empty()) fail("this model was not trained on a table, so it has no columns");
  const auto& slots = model.input_layer_names();
  for (const InputSchema& input : schema.inputs()) {
    const TableInput& declared = input.declared();
    if (declared.kind() != TableInput::TOKENS || std::ranges::count(slots, declared.layer()) == 0)
      continue;
    fail(
        "data layer '{}' comes from as_tokens, whose tokenizer needs Python; give its ids to "
        "paddle_gradient_machine_forward",
        declared.layer());
  }
  DataConfig data;
  data.set_for_test(true);
  data.mutable_prediction();
  *data.mutable_table() = format;
  const std::function<PythonHost&()> python = []() -> PythonHost& {
    fail("the model's columns cannot be read without Python");
  };
  return {std::move(data), schema, {slots.begin(), slots.end()}, {model, python}};
}

}  // namespace

CsvEncoder::CsvEncoder(const ModelConfig& model, const TableSchema& schema,
                       const TableSource& format)
    : encoder_(encoderWithoutPython(model, schema, format)) {}

std::vector<InputSlot> CsvEncoder::encode(std::string_view text) {
  std::vector<HostTensor> columns;
  for (const TensorType& type : encoder_.types()) columns.push_back({.type = type});
  const Table table = encoder_.open("the text", text);
  int64_t rows = 0;
  for (TableCursor cursor(table); cursor.next(); ++rows) encoder_.append(cursor, columns);
  if (rows == 0) fail("the text has no rows");

  std::vector<InputSlot> slots;
  slots.reserve(columns.size());
  for (HostTensor& column : columns) slots.push_back({.column = std::move(column)});
  return slots;
}

}  // namespace paddle
