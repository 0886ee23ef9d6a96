#pragma once

#include "paddle/base/Registry.h"
#include "paddle/layers/InputReader.h"

namespace paddle {

/// What the function of a layer type works with.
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
  /// The same for a layer that has a layout of its own for the numbers.
  Value flatWeight(int i, int64_t size) const;
  bool hasBias() const { return config_.has_bias_parameter_name(); }
  Value bias(int64_t size) const;
  /// z plus the layer's bias, if it has one.
  Value withBias(Value z) const;

  /// For a layer that applies its `active_type` inside, so that it is not applied to the output.
  const std::string& takeActivation();
  bool hasTakenActivation() const { return hasTakenActivation_; }

 private:
  const LayerConfig& config_;
  bool hasTakenActivation_ = false;
};

/// Returns the layer's value before its activation, dropout and error clipping.
using LayerFunction = Value (*)(LayerContext&);

/// A file of layers ends with one of these, which gives each its `type` in the config.
using LayerTypes = Registry<LayerFunction>::Entries;

}  // namespace paddle
