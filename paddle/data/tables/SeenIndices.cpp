#include "paddle/data/tables/SeenIndices.h"

#include <charconv>

#include "paddle/base/Interrupt.h"
#include "paddle/data/FileList.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {

std::vector<bool> seenIndices(const TrainerConfig& config, const std::string& layer) {
  const TableSchema& schema = config.table_schema();
  const std::vector<InputSchema> inputs(schema.inputs().begin(), schema.inputs().end());
  size_t input = 0;
  while (inputs.at(input).declared().layer() != layer) ++input;
  const int64_t first = inputs[input].declared().first_index();
  std::vector<bool> seen(inputs[input].size());
  size_t unseen = seen.size();

  // A pair that is malformed or out of range fails later, when it is read for training.
  const auto note = [&](size_t, std::string_view cell) {
    while (!cell.empty()) {
      const std::string_view pair = takeFirstWord(cell);
      int64_t index = first - 1;
      std::from_chars(pair.begin(), pair.end(), index);
      if (index < first || index >= first + std::ssize(seen) || seen[index - first]) continue;
      seen[index - first] = true;
      --unseen;
    }
  };
  for (const std::string& path : listEntries(config.data_config())) {
    const Table table(path, config.data_config(), schema, inputs);
    for (TableCursor cursor(table); cursor.next();) {
      throwIfInterrupted();
      if (!cursor.isHeldOut() && !cursor.lacksTarget()) cursor.forEachCell(input, note);
      if (unseen == 0) return seen;
    }
  }
  return seen;
}

}  // namespace paddle
