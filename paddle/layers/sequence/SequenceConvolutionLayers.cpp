#include "paddle/layers/dense/MixedLayer.h"
#include "paddle/ops/sequence/SequenceConvolution.h"

namespace paddle {
namespace {

/// x[t + start], …, x[t + start + length − 1], side by side
Value context(LayerContext& layer, int i, const ProjectionConfig& config) {
  const Range window{config.context_start(),
                     int64_t{config.context_start()} + config.context_length()};
  if (window.size() < 1) layer.fail("its context_len must be 1 or more");
  const Value x = layer.sequence(i, widthOf(config) / window.size());
  const int64_t before = std::max<int64_t>(0, -window.begin);
  const int64_t after = std::max<int64_t>(0, window.end - 1);

  std::optional<Value> padding;
  if (config.trainable_padding() && before + after > 0)
    padding = layer.weight(i, before + after, x.width());
  if (layer.carriesState()) {
    if (after > 0) layer.fail("with --prev_batch_state a context_projection cannot look ahead");
    if (before > 0) padding = rowsBeforeBatch(x, before, padding);
  }
  return rowsInWindow(x, window, padding);
}

/// Σ W[j] ∘ x[t + j]
Value rowConvolution(LayerContext& layer) {
  const Value x = layer.sequence(0);
  const int64_t length = layer.config().inputs(0).row_conv_conf().context_length();
  return convolveRows(x, layer.weight(0, length, x.width()));
}

const ProjectionTypes kWindowProjections = {{"context", context}};
const LayerTypes kTimeWindowTypes = {{"row_conv", rowConvolution}};

}  // namespace
}  // namespace paddle
