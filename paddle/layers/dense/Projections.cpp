#include "paddle/layers/dense/Mixed.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

/// x · W
Value fullMatrixProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
  const Value x = layer.denseOrSparse(i);
  return matmul(x, layer.weight(i, x.width(), widthOf(config)));
}

/// x · Wᵀ
Value transFullMatrixProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
  const Value x = layer.denseOrSparse(i);
  return matmulTransposed(x, layer.weight(i, widthOf(config), x.width()), widthOf(config));
}

/// An embedding lookup: row `id` of the embedding table, or zeros for the id −1.
Value tableProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
  const int64_t rows = layer.ids(i).width();
  return matmul(layer.rowIds(i, rows), layer.weight(i, rows, widthOf(config)));
}

Value identityProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
  return layer.dense(i, widthOf(config));
}

Value checkedSlice(const LayerContext& layer, Value x, Range range) {
  if (range.begin < 0 || range.size() < 0 || range.end > x.width())
    layer.fail("an input of size {} has no columns {} to {}", x.width(), range.begin,
               range.end - 1);
  return sliceColumns(x, range);
}

Value identityOffsetProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
  const auto offset = static_cast<int64_t>(config.offset());
  return checkedSlice(layer, layer.sized(i), {offset, offset + widthOf(config)});
}

Value sliceProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
  const Value x = layer.sized(i);
  std::vector<Value> parts;
  for (const SliceConfig& slice : config.slices())
    parts.push_back(checkedSlice(layer, x, {slice.start(), slice.end()}));
  if (parts.empty()) layer.fail("its slice projection has no slices");
  return concat(parts);
}

/// x ∘ w
Value dotMulProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
  return identityProjection(layer, i, config) * layer.weight(i, 1, widthOf(config));
}

/// w · x
Value scalingProjection(LayerContext& layer, int i, const ProjectionConfig& config) {
  return identityProjection(layer, i, config) * layer.weight(i, 1, 1);
}

/// scale · a ∘ b
Value dotMulOperator(LayerContext& layer, const OperatorConfig& config) {
  const Value a = layer.dense(config.input_indices(0), widthOf(config));
  const Value b = layer.dense(config.input_indices(1), widthOf(config));
  const auto scale = static_cast<float>(config.dotmul_scale());
  return scale == 1 ? a * b : map(fn::Linear{scale}, a * b);
}

const ProjectionTypes kDenseProjections = {{"fc", fullMatrixProjection},
                                           {"trans_fc", transFullMatrixProjection},
                                           {"table", tableProjection},
                                           {"identity", identityProjection},
                                           {"identity_offset", identityOffsetProjection},
                                           {"slice", sliceProjection},
                                           {"dot_mul", dotMulProjection},
                                           {"scaling", scalingProjection}};
const OperatorTypes kDenseOperators = {{"dot_mul", dotMulOperator}};

}  // namespace
}  // namespace paddle
