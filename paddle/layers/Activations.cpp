#include "paddle/layers/Activations.h"

#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/Softmax.h"

namespace paddle {

std::optional<Function> elementwiseActivation(const std::string& name) {
  static const std::map<std::string, Function> kFunctions = {
      {"", fn::Identity{}}, {"linear", fn::Identity{}},    {"sigmoid", fn::Sigmoid{}},
      {"tanh", fn::Tanh{}}, {"stanh", fn::ScaledTanh{}},   {"softsign", fn::SoftSign{}},
      {"relu", fn::Relu{}}, {"brelu", fn::BoundedRelu{}},  {"softrelu", fn::SoftRelu{}},
      {"abs", fn::Abs{}},   {"square", fn::Square{}},      {"exponential", fn::Exp{}},
      {"log", fn::Log{}},   {"sqrt", fn::Sqrt{}},          {"reciprocal", fn::Reciprocal{}},
      {"gelu", fn::Gelu{}}, {"gelu_tanh", fn::GeluTanh{}}, {"silu", fn::Silu{}},
  };
  const auto found = kFunctions.find(name);
  return found == kFunctions.end() ? std::nullopt : std::optional(found->second);
}

Value activate(const LayerContext& layer, const std::string& name, Value z) {
  if (layer.hasTakenActivation()) return z;
  if (const auto function = elementwiseActivation(name)) return map(*function, z);
  if (name == "softmax") return softmax(z);
  if (name != "sequence_softmax") layer.fail("unknown activation '{}'", name);

  if (z.width() != 1 || z.type().level == SequenceLevel::kRow) {
    layer.fail("sequence_softmax needs a sequence of size 1, but the layer gives {}({})",
               describe(z.type().kind, z.type().level), z.width());
  }
  return sequenceSoftmax(z);
}

}  // namespace paddle
