#pragma once

#include <memory>
#include <optional>

#include "paddle/base/Registry.h"
#include "paddle/evaluators/MetricAccumulator.h"
#include "paddle/evaluators/MetricValue.h"
#include "paddle/layers/InputReader.h"

namespace paddle {

/// A stretch of batches that has ended.
enum class Period { kLogPeriod, kTestWhileTraining, kPass };

/// A metric. Like an op it holds only its settings, and threads share it.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Takes in a slice of a batch, after its forward pass.
  virtual void update(MetricAccumulator& accumulator) const = 0;
  /// For output that must be in the order of the samples: called for one slice after another, once
  /// all are done. `firstSample` is the slice's position in the batch.
  virtual void write(const MetricAccumulator& /*accumulator*/, int64_t /*firstSample*/) const {}
  /// The same names for any tally, an empty one included.
  virtual MetricValues compute(const MetricState& state) const = 0;
  /// Its text under "Eval:" in the log. By default its measures, such as "error=0.25".
  virtual std::string report(const MetricState& state) const;
  /// A line of its own, for the end of a period. Most have none.
  virtual std::string summary(const MetricState& /*state*/, Period /*period*/) const { return ""; }
};

/// What the function of an evaluator type works with. It may add ops to the graph, as a layer does.
class EvaluatorContext : public InputReader {
 public:
  EvaluatorContext(Lowering& lowering, const EvaluatorConfig& config)
      : InputReader(lowering, {config.input_layers().begin(), config.input_layers().end()}),
        config_(config) {}

  const EvaluatorConfig& config() const { return config_; }
  using InputReader::location;

  /// Input i as a column of weights, if there is such an input.
  std::optional<Value> weights(int i) const;

 private:
  const EvaluatorConfig& config_;
};

/// Keeps a value until the step is over, so that it can be read then.
inline ValueId pin(Value value) {
  value.info().isPinned = true;
  return value.id;
}

/// Pins the weights of `rows`, if there are any, and has each batch checked for one in every row.
std::optional<ValueId> pinWeights(std::optional<Value> weights, Value rows);

using EvaluatorFunction = std::unique_ptr<Evaluator> (*)(EvaluatorContext&);
using EvaluatorTypes = Registry<EvaluatorFunction>::Entries;

/// The function of a type whose class reads its own inputs.
template <class T>
std::unique_ptr<Evaluator> construct(EvaluatorContext& context) {
  return std::make_unique<T>(context);
}

/// Makes T the evaluator of a validation layer, which logs T's text by itself when a pass ends.
template <class T>
struct Validation : T {
  using T::T;
  std::string report(const MetricState& /*state*/) const override { return ""; }
  std::string summary(const MetricState& state, Period period) const override {
    return period == Period::kPass ? T::report(state) : "";
  }
};

/// Those of the top level, then those of each recurrent group, then those that layers bring along:
/// rank-cost and the validation layers each get one of their own type, over the same inputs.
std::vector<std::unique_ptr<Evaluator>> makeEvaluators(const ModelConfig& model,
                                                       Lowering& lowering);

}  // namespace paddle
