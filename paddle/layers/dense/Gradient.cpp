#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {
namespace {

/// ∂ Σ output / ∂ input
Value gradientLayer(LayerContext& layer) {
  const Value output = layer.dense(0);
  const Value input = layer.dense(1);
  const std::string& inputName = layer.inputConfig(1).name();
  if (input.width() == kVariableWidth)
    layer.fail("the width of its input '{}' depends on the batch", inputName);
  if (!dependsOn(output, input)) {
    layer.fail("its output '{}' does not depend on its input '{}'", layer.inputConfig(0).name(),
               inputName);
  }
  return gradientOf(output, input);
}

const LayerTypes kGradientTypes = {{"gradient", gradientLayer}};

}  // namespace
}  // namespace paddle
