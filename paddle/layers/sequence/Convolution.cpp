#include "paddle/layers/dense/Mixed.h"
#include "paddle/ops/sequence/SequenceConvolution.h"

namespace paddle {
namespace {

/// The concatenation of x[t + start], …, x[t + start + length − 1].
Value contextProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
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
    if (before > 0) padding = carriedContext(x, before, padding);
  }
  return contextWindow(x, window, padding);
}

/// Σ W[j] ∘ x[t + j]
Value rowConvLayer(LayerContext& layer) {
  const Value x = layer.sequence(0);
  const int64_t length = layer.config().inputs(0).row_conv_conf().context_length();
  return rowConvolution(x, layer.weight(0, length, x.width()));
}

const ProjectionTypes kSequenceProjections = {{"context", contextProjection}};
const LayerTypes kSequenceConvolutionTypes = {{"row_conv", rowConvLayer}};

}  // namespace
}  // namespace paddle
