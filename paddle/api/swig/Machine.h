#pragma once

#include "paddle/api/Network.h"
#include "paddle/api/swig/GradientSums.h"
#include "paddle/trainer/Session.h"

namespace paddle::python {

/// The evaluators' scores over some batches.
class Evaluation {
 public:
  void clear() { scores_ = {}; }

 private:
  friend class Machine;
  EvalResults scores_;
};

/// py_paddle's GradientMachine. Parameters go by their position, and Python keeps it in range.
class Machine {
 public:
  /// From a TrainerConfig, of which it needs only the model.
  explicit Machine(std::span<const char> config);
  /// With the parameters and threads of `origin`, and activations of its own.
  Machine(TrainerConfig config, const Machine* origin, bool carriesState);
  /// One such, whose recurrent layers take each batch as the next step. The caller owns it.
  Machine* forSteps() const;

  Session& session() { return session_; }
  Network& network() { return network_; }
  GradientSums& gradients() { return gradients_; }

  void randomize();
  /// If either fails, the values stay as they were.
  void loadFolder(const std::string& folder);
  void loadFile(int parameter, const std::string& path);
  void saveFile(int parameter, const std::string& path);
  /// Whether the caller has loaded or written the values, which a trainer then starts from.
  bool isLoaded(size_t parameter) const { return isLoaded_[parameter]; }
  void markLoaded(int parameter) { isLoaded_.at(parameter) = true; }

  bool hasBuffer(int parameter, int type) { return at(parameter).buffer(ParameterType(type)); }
  /// Makes the buffer if it is not there. Returns where it stays, or 0 if that is on a GPU.
  uint64_t addressOf(int parameter, int type);
  /// For a buffer on a GPU.
  std::vector<float> download(int parameter, int type);
  void upload(int parameter, int type, std::span<const float> values);

  /// Random layers then draw what they would in that pass of `paddle train`.
  void startPass(int pass);
  RandomKey nextKey(Mode mode);

  void forward(std::vector<InputSlot> slots, bool trains);
  void backward();
  LayerOutput output(const std::string& layer, int best) { return network_.output(layer, best); }
  bool forgetState() { return network_.forgetState(); }

  void wantEvaluators() { network_.wantEvaluators(); }
  /// Adds the last batch.
  void evaluate(Evaluation& evaluation);
  std::string report(const Evaluation& evaluation) const;
  void logSummaries(const Evaluation& evaluation) const;

 private:
  Parameter& at(int parameter) { return session_.parameters().at(parameter); }

  Session session_;
  Network network_;
  GradientSums gradients_;
  std::vector<bool> isLoaded_;
  int pass_ = 0;
  int64_t trainingBatches_ = 0;  // In this pass.
  int64_t testBatches_ = 0;
  EvalResults lastScores_;
  const GradientMachine* evaluated_ = nullptr;  // Any machine that has the evaluators.
};

}  // namespace paddle::python
