#include "paddle/layers/dense/MixedLayer.h"
#include "paddle/ops/dense/Columns.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"

namespace paddle {
namespace {

/// x · W
Value fullMatrix(LayerContext& layer, int i, const ProjectionConfig& config) {
  const Value x = layer.denseOrSparse(i);
  return matmul(x, layer.weight(i, x.width(), widthOf(config)));
}

/// x · Wᵀ
Value transposedFullMatrix(LayerContext& layer, int i, const ProjectionConfig& config) {
  const Value x = layer.denseOrSparse(i);
  return matmulTransposed(x, layer.weight(i, widthOf(config), x.width()), widthOf(config));
}

/// Row `id` of the table, or zeros for the id −1.
Value table(LayerContext& layer, int i, const ProjectionConfig& config) {
  const int64_t rows = layer.ids(i).width();
  return matmul(layer.rowIds(i, rows), layer.weight(i, rows, widthOf(config)));
}

Value identity(LayerContext& layer, int i, const ProjectionConfig& config) {
  return layer.dense(i, widthOf(config));
}

Value columnsWithin(const LayerContext& layer, Value x, Range range) {
  if (range.begin < 0 || range.size() < 0 || range.end > x.width())
    layer.fail("an input of size {} has no columns {} to {}", x.width(), range.begin,
               range.end - 1);
  return columnsOf(x, range);
}

Value identityOffset(LayerContext& layer, int i, const ProjectionConfig& config) {
  const auto offset = static_cast<int64_t>(config.offset());
  return columnsWithin(layer, layer.sized(i), {offset, offset + widthOf(config)});
}

Value slices(LayerContext& layer, int i, const ProjectionConfig& config) {
  const Value x = layer.sized(i);
  std::vector<Value> parts;
  for (const SliceConfig& slice : config.slices())
    parts.push_back(columnsWithin(layer, x, {slice.start(), slice.end()}));
  if (parts.empty()) layer.fail("its slice projection has no slices");
  return concat(parts);
}

/// x ∘ w
Value weightEachColumn(LayerContext& layer, int i, const ProjectionConfig& config) {
  return identity(layer, i, config) * layer.weight(i, 1, widthOf(config));
}

/// w · x
Value weightAll(LayerContext& layer, int i, const ProjectionConfig& config) {
  return identity(layer, i, config) * layer.weight(i, 1, 1);
}

/// scale · a ∘ b
Value multiply(LayerContext& layer, const OperatorConfig& config) {
  const Value a = layer.dense(config.input_indices(0), widthOf(config));
  const Value b = layer.dense(config.input_indices(1), widthOf(config));
  const auto scale = static_cast<float>(config.dotmul_scale());
  return scale == 1 ? a * b : map(fn::Linear{scale}, a * b);
}

const ProjectionTypes kDenseProjections = {{"fc", fullMatrix},
                                           {"trans_fc", transposedFullMatrix},
                                           {"table", table},
                                           {"identity", identity},
                                           {"identity_offset", identityOffset},
                                           {"slice", slices},
                                           {"dot_mul", weightEachColumn},
                                           {"scaling", weightAll}};
const OperatorTypes kOperators = {{"dot_mul", multiply}};

}  // namespace
}  // namespace paddle
