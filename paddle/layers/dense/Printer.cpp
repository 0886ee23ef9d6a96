#include <glog/logging.h>

#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/Logging.h"

namespace paddle {
namespace {

/// Logs its inputs in each forward pass.
Value printLayer(LayerContext& layer) {
  constexpr std::string_view kMark = "%s";
  std::string_view format = layer.config().user_arg();
  // The format, split at the %s of each input.
  std::vector<std::string> pieces;
  std::vector<Value> inputs;
  for (int i = 0; i < layer.inputCount(); ++i) {
    inputs.push_back(layer.any(i));
    if (const size_t at = format.find(kMark); at != std::string_view::npos) {
      pieces.emplace_back(format.substr(0, at));
      format.remove_prefix(at + kMark.size());
    }
  }
  LOG_IF(WARNING, pieces.size() < inputs.size())
      << "layer '" << layer.config().name() << "' has " << inputs.size()
      << " inputs, but its format has a %s for only " << pieces.size();
  pieces.emplace_back(format);
  return logValues(inputs, std::move(pieces));
}

const LayerTypes kPrinterTypes = {{"print", printLayer}};

}  // namespace
}  // namespace paddle
