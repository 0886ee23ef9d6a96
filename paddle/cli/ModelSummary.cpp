#include "paddle/cli/ModelSummary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "paddle/base/Text.h"
#include "paddle/cli/HumanReadable.h"

namespace paddle {
namespace {

using Row = std::array<std::string, 5>;

struct Footprint {
  int64_t values = 0;
  int64_t bytes = 0;

  void add(const Parameter& parameter) {
    values += static_cast<int64_t>(parameter.config().size());
    for (int type = 0; type < NUM_PARAMETER_TYPES; ++type) {
      if (parameter.buffer(static_cast<ParameterType>(type)))
        bytes += parameter.size() * int64_t{sizeof(float)};
    }
  }

  Row row(const std::string& name, const std::string& type, const std::string& shape) const {
    if (values == 0) return {name, type, shape};
    return {name, type, shape, readableCount(values), readableBytes(bytes)};
  }
};

/// The layers that only carry values into and out of a recurrent group are not the user's own.
bool isAgent(const LayerConfig& layer) {
  return layer.type().ends_with("agent") || layer.type() == "recurrent_layer_group";
}

std::string typeOf(const LayerConfig& layer, const ModelConfig& model,
                   std::span<const TensorType> slots) {
  for (size_t i = 0; i < slots.size(); ++i) {
    if (model.input_layer_names(static_cast<int>(i)) == layer.name())
      return describe(slots[i].kind, slots[i].level);
  }
  const bool isLinear = layer.active_type().empty() || layer.active_type() == "linear";
  const bool isEmbedding =
      layer.inputs_size() == 1 && layer.inputs(0).proj_conf().type() == "table";
  const std::string type = isEmbedding ? "embedding" : layer.type();
  return isLinear ? type : type + ", " + layer.active_type();
}

/// Channels first, if the layer gives images.
std::string shapeOf(const LayerConfig& layer) {
  const uint64_t depth = std::max<uint64_t>(layer.depth(), 1);
  const uint64_t pixels = depth * layer.height() * layer.width();
  if (pixels <= 1 || layer.size() % pixels != 0) return std::to_string(layer.size());
  return fmt::format("{}x{}{}x{}", layer.size() / pixels,
                     depth > 1 ? fmt::format("{}x", depth) : "", layer.height(), layer.width());
}

std::vector<std::string> aligned(const std::vector<Row>& rows) {
  std::array<size_t, 5> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  for (const Row& row : rows) {
    lines.emplace_back(
        trimmed(fmt::format("{:<{}}  {:<{}}  {:>{}}  {:>{}}  {:>{}}", row[0], widths[0], row[1],
                            widths[1], row[2], widths[2], row[3], widths[3], row[4], widths[4])));
  }
  return lines;
}

}  // namespace

std::vector<std::string> modelSummary(const ModelConfig& model, const Parameters& parameters,
                                      std::span<const TensorType> slots, size_t maxLayers) {
  Footprint total;
  std::map<std::string, const Parameter*> uncounted;  // A shared one counts where it is first used.
  for (const Parameter& parameter : parameters) {
    total.add(parameter);
    uncounted[parameter.name()] = &parameter;
  }

  std::vector<Row> rows;
  for (const LayerConfig& layer : model.layers()) {
    if (isAgent(layer)) continue;
    Footprint own;
    const auto count = [&](const std::string& name) {
      if (const auto found = uncounted.extract(name)) own.add(*found.mapped());
    };
    for (const LayerInputConfig& input : layer.inputs()) count(input.input_parameter_name());
    count(layer.bias_parameter_name());
    rows.push_back(own.row(layer.name(), typeOf(layer, model, slots), shapeOf(layer)));
  }

  if (rows.size() > maxLayers) {
    const auto kept = static_cast<ptrdiff_t>(maxLayers / 2);
    const Row gap{fmt::format("({} more)", std::ssize(rows) - 2 * kept)};
    rows.insert(rows.erase(rows.begin() + kept, rows.end() - kept), gap);
  }
  rows.insert(rows.begin(), {"Layer", "Type", "Shape", "Parameters", "Memory"});
  rows.push_back(total.row("Total", "", ""));
  return aligned(rows);
}

}  // namespace paddle
