#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/TopK.h"
#include "paddle/ops/sequence/SequenceSlice.h"

namespace paddle {
namespace {

Value seqConcatLayer(LayerContext& layer) {
  const Value a = layer.sequence(0);
  return layer.withBias(concatSequences(a, layer.sequence(1, a.width())));
}

Value seqReshapeLayer(LayerContext& layer) {
  if (layer.size() < 1) layer.fail("its size must be 1 or more");
  return layer.withBias(reshapeSequences(layer.dense(0), layer.size()));
}

Value subSeqLayer(LayerContext& layer) {
  return layer.withBias(narrowSequences(layer.sequence(0), layer.ids(1), layer.ids(2)));
}

Value seqSliceLayer(LayerContext& layer) {
  const Value x = layer.sequence(0);
  const Value given = layer.sized(1);
  if (layer.inputCount() > 2) return sliceSequences(x, given, layer.dense(2, given.width()));
  return layer.config().select_first() ? sliceSequences(x, given, std::nullopt)
                                       : sliceSequences(x, std::nullopt, given);
}

Value subNestedSeqLayer(LayerContext& layer) {
  layer.requireLevel(0, SequenceLevel::kNested);
  return selectSubSequences(layer.sized(0), layer.dense(1));
}

Value kmaxSeqScoreLayer(LayerContext& layer) {
  if (layer.config().beam_size() < 1) layer.fail("its beam_size must be 1 or more");
  return topK(layer.sequence(0, 1), layer.config().beam_size());
}

const LayerTypes kSlicingTypes = {{"seqconcat", seqConcatLayer},
                                  {"seqreshape", seqReshapeLayer},
                                  {"subseq", subSeqLayer},
                                  {"seq_slice", seqSliceLayer},
                                  {"sub_nested_seq", subNestedSeqLayer},
                                  {"kmax_seq_score", kmaxSeqScoreLayer}};

}  // namespace
}  // namespace paddle
