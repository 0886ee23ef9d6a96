#include "paddle/layers/Activations.h"

#include "paddle/graph/ops/Classification.h"
#include "paddle/graph/ops/Elementwise.h"

namespace paddle {

Value activate(const LayerContext& layer, const std::string& name, Value z) {
  static const std::map<std::string, Function> kFunctions = {
      {"", fn::Identity{}}, {"linear", fn::Identity{}},   {"sigmoid", fn::Sigmoid{}},
      {"tanh", fn::Tanh{}}, {"stanh", fn::ScaledTanh{}},  {"softsign", fn::SoftSign{}},
      {"relu", fn::Relu{}}, {"brelu", fn::BoundedRelu{}}, {"softrelu", fn::SoftRelu{}},
      {"abs", fn::Abs{}},   {"square", fn::Square{}},     {"exponential", fn::Exp{}},
      {"log", fn::Log{}},   {"sqrt", fn::Sqrt{}},         {"reciprocal", fn::Reciprocal{}},
  };
  if (const auto found = kFunctions.find(name); found != kFunctions.end())
    return map(found->second, z);
  if (name == "softmax") return softmax(z);
  if (name != "sequence_softmax") layer.fail("unknown activation '{}'", name);

  if (z.width() != 1 || z.type().level == Level::kRow) {
    layer.fail("sequence_softmax needs a sequence of size 1, but the layer gives {}({})",
               describe(z.type().kind, z.type().level), z.width());
  }
  return sequenceSoftmax(z);
}

}  // namespace paddle
