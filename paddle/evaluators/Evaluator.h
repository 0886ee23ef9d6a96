#pragma once

#include <memory>

#include "paddle/evaluators/Meter.h"
#include "paddle/layers/InputReader.h"
#include "paddle/utils/Registry.h"

namespace paddle {

/// A metric. Like an op it holds only its settings, and threads share it.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Takes in a slice of a batch, after its forward pass.
  virtual void observe(Meter& meter) const = 0;
  /// Its text in the log, such as "error=0.25".
  virtual std::string report(const Tally& tally) const = 0;
};

/// What the function of an evaluator type works with. It may add ops to the graph, as a layer does.
class EvaluatorContext : public InputReader {
 public:
  EvaluatorContext(Lowering& lowering, const EvaluatorConfig& config)
      : InputReader(lowering, {config.input_layers().begin(), config.input_layers().end()}),
        config_(config) {}

  const EvaluatorConfig& config() const { return config_; }

 private:
  const EvaluatorConfig& config_;
};

/// Keeps a value until the step is over, so that it can be read then.
inline ValueId pin(Value value) {
  value.info().isPinned = true;
  return value.id;
}

using EvaluatorFunction = std::unique_ptr<Evaluator> (*)(EvaluatorContext&);
using EvaluatorTypes = Registry<EvaluatorFunction>::Entries;

std::unique_ptr<Evaluator> makeEvaluator(const EvaluatorConfig& config, Lowering& lowering);

}  // namespace paddle
