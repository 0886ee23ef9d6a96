#pragma once

#include "paddle/graph/Plan.h"
#include "paddle/tensor/Tensor.h"

namespace paddle {

/// The body of a loop: the graph of one time step, and how it connects to the loop's node.
struct Step {
  enum class Feed {
    kStepped,    // Step t sees row t of a sequence, or sub-sequence t of a nested one.
    kStatic,     // Every step sees the sample's whole value.
    kMemory,     // The first step sees the input, and later ones the previous `source`.
    kParameter,  // The step reads it directly. It is listed so that passes see the dependence.
  };

  struct Input {
    Feed feed = Feed::kStatic;
    ValueId value = 0;
    std::string name;  // For messages, such as "layer 'words'".
    ValueId source = 0;
  };

  struct Output {
    ValueId value = 0;
    std::string name;
  };

  Graph graph;
  std::vector<Input> inputs;    // One for each input of the node.
  std::vector<Output> outputs;  // One for each output of the node.

  /// Whether a node or a memory reads the value.
  bool needs(ValueId value) const;
  /// Whether the value is needed or is an output. An unread input only sets the number of steps.
  bool reads(ValueId value) const;
};

/// An op that runs a step repeatedly: a scan or a beam search.
struct LoopOp : Op {
  virtual std::shared_ptr<LoopOp> clone() const = 0;

  Step step;
  std::shared_ptr<const Plan> plan;  // The step's plan, which `planSteps` makes.
};

/// The type one sequence level up, which holds all steps, and the type one level down.
TensorType acrossSteps(TensorType type);
TensorType withinStep(TensorType type);

/// The number of sequences, or of rows if the tensor is not a sequence.
int64_t samplesIn(const Tensor& tensor);
Range rowsOf(const Tensor& tensor, int64_t sample);
/// Checks the number of samples. `name` names the tensor in the error message.
void requireSamples(const Tensor& tensor, int64_t count, const std::string& name);

/// A row of zeros for each sample of `like`.
Value zerosPerSample(Value like, int64_t width);
/// The constant `id`, which is below `range`, for each sample of `like`.
Value idPerSample(Value like, int32_t id, int64_t range);

/// A view of x one sequence level down, in which each step counts as a sample.
Value flattenSteps(Value x);

}  // namespace paddle
