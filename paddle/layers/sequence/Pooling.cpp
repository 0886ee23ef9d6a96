#include <glog/logging.h>

#include "paddle/layers/LayerContext.h"
#include "paddle/ops/sequence/SegmentReduce.h"

namespace paddle {
namespace {

bool worksOnSubSequences(const LayerContext& layer) {
  const std::string& level = layer.config().trans_type();
  if (level != "seq" && level != "non-seq")
    layer.fail("its trans_type must be 'seq' or 'non-seq', not '{}'", level);
  return level == "seq";
}

/// In v1, the first layer that pools an input with a given stride decides whether the windows align
/// to the start or the end, and later ones with that stride reuse them. Saved models depend on
/// that.
bool alignsWindowsToEnd(const LayerContext& layer) {
  const LayerConfig& own = layer.config();
  if (own.seq_pool_stride() <= 0) return false;
  const auto cutsAlike = [&](const LayerConfig& other) {
    return other.seq_pool_stride() == own.seq_pool_stride() && other.inputs_size() > 0 &&
           other.inputs(0).input_layer_name() == own.inputs(0).input_layer_name();
  };
  const LayerConfig& first = *std::ranges::find_if(layer.model().layers(), cutsAlike);
  if (first.select_first() != own.select_first()) {
    LOG_FIRST_N(WARNING, 1) << fmt::format(
        "as in v1, layer '{}' takes the windows that '{}' has laid over their input, from the {}",
        own.name(), first.name(), first.select_first() ? "end" : "start");
  }
  return first.select_first();
}

SegmentSpec segmentSpec(const LayerContext& layer) {
  const SegmentSpec segments{.areSubSequences = worksOnSubSequences(layer),
                             .window = layer.config().seq_pool_stride(),
                             .alignToEnd = alignsWindowsToEnd(layer)};
  if (segments.areSubSequences) layer.requireLevel(0, SequenceLevel::kNested);
  if (segments.window > 0 && layer.any(0).type().level == SequenceLevel::kNested)
    layer.failKind(0, "a sequence that is not nested, since it has a stride");
  return segments;
}

Value maxLayer(LayerContext& layer) {
  const Value x = layer.sequence(0);
  if (layer.config().output_max_index()) return segmentArgmax(x, segmentSpec(layer));
  return layer.withBias(segmentMax(x, segmentSpec(layer)));
}

Value pooled(LayerContext& layer, Reduction reduction) {
  const Value x = layer.sequence(0);
  return layer.withBias(segmentReduce(x, segmentSpec(layer), reduction));
}

Value averageLayer(LayerContext& layer) {
  const std::string& strategy = layer.config().average_strategy();
  if (strategy == "average") return pooled(layer, Reduction::kMean);
  if (strategy == "sum") return pooled(layer, Reduction::kSum);
  if (strategy == "squarerootn") return pooled(layer, Reduction::kSumOverSqrt);
  layer.fail("unknown average_strategy '{}'", strategy);
}

Value seqLastInsLayer(LayerContext& layer) {
  return pooled(layer, layer.config().select_first() ? Reduction::kFirst : Reduction::kLast);
}

Value expandLayer(LayerContext& layer) {
  const bool overSubSequences = worksOnSubSequences(layer);
  layer.requireLevel(1, overSubSequences ? SequenceLevel::kNested : SequenceLevel::kSequence);
  return layer.withBias(expandRows(layer.sized(0), layer.any(1), overSubSequences));
}

const LayerTypes kSequencePoolingTypes = {{"max", maxLayer},
                                          {"average", averageLayer},
                                          {"seqlastins", seqLastInsLayer},
                                          {"expand", expandLayer}};

}  // namespace
}  // namespace paddle
