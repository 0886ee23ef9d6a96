#pragma once

#include "paddle/base/Registry.h"
#include "paddle/layers/InputReader.h"

namespace paddle {

/// The argument of a LayerFunction: the layer's config, inputs and parameters.
class LayerContext : public InputReader {
 public:
  LayerContext(Lowering& lowering, const LayerConfig& config);

  const LayerConfig& config() const { return config_; }
  const ModelConfig& model() const { return lowering_.model(); }
  int64_t size() const { return static_cast<int64_t>(config_.size()); }
  bool isTraining() const { return lowering_.options().mode == Mode::kTrain; }
  bool carriesState() const { return lowering_.options().carriesState && !lowering_.isInGroup(); }

  /// The parameter of input i, which must have this shape.
  Value weight(int i, int64_t rows, int64_t width) const;
  /// The parameter of input i, which must have `size` elements in any shape.
  Value flatWeight(int i, int64_t size) const;
  bool hasBias() const { return config_.has_bias_parameter_name(); }
  Value bias(int64_t size) const;
  /// z plus the layer's bias, if it has one.
  Value withBias(Value z) const;

  /// Returns `active_type` for the layer to apply itself. It is then not applied to the output.
  const std::string& takeActivation();
  bool hasTakenActivation() const { return hasTakenActivation_; }

 private:
  const LayerConfig& config_;
  bool hasTakenActivation_ = false;
};

/// Lowers one layer to ops. Returns its value before activation, dropout and error clipping.
using LayerFunction = Value (*)(LayerContext&);

/// Registers layer functions under their `type` in the config. Each file of layers ends with one.
using LayerTypes = Registry<LayerFunction>::Entries;

}  // namespace paddle
