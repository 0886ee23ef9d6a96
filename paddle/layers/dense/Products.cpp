#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/ops/dense/SparseOps.h"

namespace paddle {
namespace {

/// Σ a ∘ b
Value dotProdLayer(LayerContext& layer) {
  const Value a = layer.dense(0);
  return rowSum(a * layer.dense(1, a.width()));
}

Value outProdLayer(LayerContext& layer) {
  const Value a = layer.sized(0);
  return outerProduct(a, layer.sized(1));
}

/// Σ w[k] · block k of v
Value linearCombLayer(LayerContext& layer) {
  const Value w = layer.sized(0);
  return batchedVecMat(w, layer.dense(1, w.width() * layer.size()));
}

Value convShiftLayer(LayerContext& layer) {
  const Value a = layer.dense(0);
  return circularConvolution(a, layer.sized(1));
}

/// A bilinear layer: column k is a · Wₖ · bᵀ + bias. The Wₖ are stored one after another, whatever
/// `dims` says.
Value tensorLayer(LayerContext& layer) {
  const Value a = layer.sized(0);
  const Value b = layer.sized(1);
  const Value w = layer.weight(0, a.width(), b.width() * layer.size());
  return layer.withBias(batchedMatVec(a, matmulTransposed(b, w, layer.size() * a.width())));
}

/// A factorization machine (Rendle, 2010): Σ over i < j of ⟨Vᵢ, Vⱼ⟩ xᵢ xⱼ, which is ½ (‖Σ xᵢ Vᵢ‖² −
/// Σ ‖xᵢ Vᵢ‖²).
Value factorizationMachineLayer(LayerContext& layer) {
  const Value x = layer.denseOrSparse(0);
  const Value v = layer.weight(0, x.width(), layer.config().factor_size());
  const auto square = [](Value y) { return map(fn::Square{}, y); };
  const Value allPairs = rowSum(square(matmul(x, v)));
  const Value selfPairs = x.type().isDense()
                              ? matmul(square(x), rowSum(square(v)))
                              : sparseRowSum(rowSum(square(matmul(entriesAsRows(x), v))), x);
  return map(fn::Linear{0.5}, allPairs - selfPairs);
}

const LayerTypes kProductTypes = {
    {"dot_prod", dotProdLayer},       {"out_prod", outProdLayer},
    {"convex_comb", linearCombLayer}, {"conv_shift", convShiftLayer},
    {"tensor", tensorLayer},          {"factorization_machine", factorizationMachineLayer}};

}  // namespace
}  // namespace paddle
