#pragma once

#include "paddle/graph/Plan.h"
#include "paddle/tensor/Tensor.h"

namespace paddle {

/// What a loop computes at each step, and how that is wired to the loop's node.
struct Step {
  enum class Feed {
    kStepped,    // Step t sees row t of a sequence, or sub-sequence t of a nested one.
    kStatic,     // Every step sees the sample's whole value.
    kMemory,     // The first step sees that, and each later one the `source` of the step before.
    kParameter,  // The step reads it by itself. It is listed so that passes see the dependence.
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
  std::vector<Input> inputs;    // One for each input of the node,
  std::vector<Output> outputs;  // and for each of its outputs.

  /// Whether a node or a memory reads the value.
  bool needs(ValueId value) const;
  /// The same, or an output. An input may be there only to say how many steps there are.
  bool reads(ValueId value) const;
};

/// An op that runs a step again and again.
struct LoopOp : Op {
  virtual std::shared_ptr<LoopOp> clone() const = 0;

  Step step;
  std::shared_ptr<const Plan> plan;  // Of the step. It is made with that of the loop's own graph.
};

/// The type of the values of all steps together, and that of one step of a sequence.
Type acrossSteps(Type type);
Type withinStep(Type type);

int64_t samplesIn(const Tensor& tensor);
Range rowsOf(const Tensor& tensor, int64_t sample);
/// `name` is the tensor's, for the message.
void requireSamples(const Tensor& tensor, int64_t count, const std::string& name);

/// A row of zeros for each sample of `like`.
Value zerosPerSample(Value like, int64_t width);
/// The same with an id, which is below `range`.
Value idPerSample(Value like, int32_t id, int64_t range);

/// The same rows one level down, so that each step of a sequence counts as a sample.
Value flattenSteps(Value x);

}  // namespace paddle
