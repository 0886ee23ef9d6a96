#pragma once

#include "paddle/api/Network.h"
#include "paddle/api/swig/GradientAccumulator.h"
#include "paddle/trainer/Session.h"

namespace paddle::python {

/// What py_paddle's Evaluator has accumulated.
class EvaluatorState {
 public:
  void clear() { results_ = {}; }

 private:
  friend class MachineBinding;
  EvalResults results_;
};

/// The C++ side of py_paddle's GradientMachine. Parameters go by their index, which Python checks.
class MachineBinding {
 public:
  /// From a serialized TrainerConfig, of which it needs only the model.
  explicit MachineBinding(std::span<const char> config);
  /// With the parameters and workers of `origin`, and activations of its own.
  MachineBinding(TrainerConfig config, const MachineBinding* origin, bool carriesState);
  /// Such a machine, whose recurrent layers take each batch as the next time step. The caller owns
  /// it.
  MachineBinding* forStepwiseDecoding() const;

  Session& session() { return session_; }
  Network& network() { return network_; }
  GradientAccumulator& gradients() { return gradients_; }

  // ---- Parameters

  void randomize();
  /// If either fails, the values stay as they were.
  void loadFolder(const std::string& folder);
  void loadFile(int parameter, const std::string& path);
  void saveFile(int parameter, const std::string& path);
  /// Whether the caller has loaded or written the values, which a trainer then keeps.
  bool isLoaded(size_t parameter) const { return isLoaded_[parameter]; }
  void markLoaded(int parameter) { isLoaded_.at(parameter) = true; }
  /// Keeps the last batch's layers readable across a write to the parameters.
  void beforeWrite();
  /// The same for all batches to come, where writes come unannounced.
  void expectWrites() { network_.expectParameterChanges(); }

  bool hasBuffer(int parameter, int type) { return at(parameter).buffer(ParameterType(type)); }
  /// Allocates the buffer if needed. Returns its address, which stays valid, or 0 on a GPU.
  uint64_t addressOf(int parameter, int type);
  /// For a buffer on a GPU.
  std::vector<float> download(int parameter, int type);
  void upload(int parameter, int type, std::span<const float> values);

  // ---- Running

  /// Random layers then draw the numbers that they would in that pass of `paddle train`.
  void startPass(int pass);
  RandomKey nextKey(Mode mode);

  void forward(std::vector<InputSlot> slots, bool isTraining);
  void backward();
  LayerOutput output(const std::string& layer, int topK) { return network_.output(layer, topK); }
  bool forgetState() { return network_.forgetState(); }

  // ---- Evaluators

  void enableEvaluators() { network_.enableEvaluators(); }
  /// Adds the last batch to `state`.
  void evaluate(EvaluatorState& state);
  /// Adds results that the caller has taken from `machine`, which must outlive this.
  void evaluate(EvaluatorState& state, const EvalResults& results, const GradientMachine& machine);
  /// Under v1's names; see `Evaluator::figures`. A repeated name gets "#2", "#3", ...
  /// Empty until a batch has been added, like `report`.
  MetricValues metrics(const EvaluatorState& state) const;
  /// Under the names of metrics.jsonl.
  MetricValues loggedMetrics(const EvaluatorState& state) const;
  /// What follows "Eval:" in the log.
  std::string report(const EvaluatorState& state) const;
  void logSummaries(const EvaluatorState& state) const;

 private:
  Parameter& at(int parameter) { return session_.parameters().at(parameter); }

  Session session_;
  Network network_;
  GradientAccumulator gradients_;
  std::vector<bool> isLoaded_;
  int pass_ = 0;
  int64_t trainingBatches_ = 0;  // In this pass.
  int64_t testBatches_ = 0;
  const GradientMachine* evaluated_ = nullptr;  // Any machine that has the evaluators.
};

}  // namespace paddle::python
