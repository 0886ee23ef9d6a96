#pragma once

#include <memory>
#include <optional>

#include "paddle/base/Registry.h"
#include "paddle/evaluators/MetricAccumulator.h"
#include "paddle/evaluators/MetricValue.h"
#include "paddle/layers/InputReader.h"

namespace paddle {

/// The kind of interval that has just ended.
enum class Period { kLogPeriod, kTestWhileTraining, kPass };

/// A metric, which v1 calls an evaluator. `update` adds a batch to a MetricState, states merge with
/// `+=`, and `compute` gives the result. Like an op it holds only its settings, so threads can
/// share it.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Adds one replica's part of a batch to the state, after its forward pass.
  virtual void update(MetricAccumulator& accumulator) const = 0;
  /// The dense values and ids that `update` reads, if it reads them all with `onHost` and has no
  /// other input. It can then be called later, so that no step waits for a GPU.
  using HostInputs = std::vector<std::optional<ValueId>>;
  virtual HostInputs hostInputs() const { return {}; }
  /// Writes output that must be in sample order. It is called for each replica in turn, after all
  /// have finished. `firstSample` is the replica's offset in the batch.
  virtual void write(const MetricAccumulator& /*accumulator*/, int64_t /*firstSample*/) const {}
  /// The metric's values. Their names are the same for any state, even an empty one.
  virtual MetricValues compute(const MetricState& state) const = 0;
  /// The values that py_paddle lists. A single one goes by `configName`, and each of several by
  /// `configName`, a dot and its own name.
  virtual MetricValues figures(const MetricState& state) const { return compute(state); }
  /// The text under "Eval:" in the log. By default it is the values, such as "error=0.25".
  virtual std::string report(const MetricState& state) const;
  /// A separate log line for the end of a period. Most evaluators have none.
  virtual std::string summary(const MetricState& /*state*/, Period /*period*/) const { return ""; }

  std::string configName;
};

/// Gives an evaluator's factory its config and inputs. The factory may add ops to the graph, as a
/// layer does.
class EvaluatorContext : public InputReader {
 public:
  EvaluatorContext(Lowering& lowering, const EvaluatorConfig& config)
      : InputReader(lowering, {config.input_layers().begin(), config.input_layers().end()}),
        config_(config) {}

  const EvaluatorConfig& config() const { return config_; }
  using InputReader::location;

  /// Input i as a weight for each row, if there is such an input.
  std::optional<Value> weights(int i) const;
  /// What goes before the names of its metrics: `NAME.`, or nothing if the config gave no name.
  std::string metricPrefix() const;

 private:
  const EvaluatorConfig& config_;
};

/// Keeps a value's buffer alive and unfused until the step is over, so that `update` can read it.
inline ValueId pin(Value value) {
  value.info().isPinned = true;
  return value.id;
}

/// Pins the optional weights, and checks in each batch that they have as many rows as `rows`.
std::optional<ValueId> pinWeights(std::optional<Value> weights, Value rows);

/// For the binary metrics. A class that training did not see is a negative.
bool isPositiveLabel(float label);

using EvaluatorFunction = std::unique_ptr<Evaluator> (*)(EvaluatorContext&);
using EvaluatorTypes = Registry<EvaluatorFunction>::Entries;

/// The factory of an evaluator that is constructed from its context.
template <class T>
std::unique_ptr<Evaluator> construct(EvaluatorContext& context) {
  return std::make_unique<T>(context);
}

/// Adapts T for a validation layer: its report becomes a separate log line at the end of a pass.
template <class T>
struct Validation : T {
  using T::T;
  std::string report(const MetricState& /*state*/) const override { return ""; }
  std::string summary(const MetricState& state, Period period) const override {
    return period == Period::kPass ? T::report(state) : "";
  }
};

/// Creates a model's evaluators: the top level's, then each recurrent group's, and then one for
/// each rank-cost or validation layer, with that layer's type and inputs.
std::vector<std::unique_ptr<Evaluator>> makeEvaluators(const ModelConfig& model,
                                                       Lowering& lowering);

}  // namespace paddle
