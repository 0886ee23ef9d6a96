#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddle/graph/Op.h"
#include "paddle/tensor/Device.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {

class Parameter;

using ValueId = int32_t;

/// The place in the config that a node comes from.
struct SourceLocation {
  std::string kind;  // "layer" or "evaluator"
  std::string name;
  std::string sourceLine;
  bool onHost = false;  // It runs on the CPU, though the rest may be on a GPU.

  /// Such as "layer 'hidden' (config.py:12)".
  std::string describe() const;

  [[noreturn]] void failForMemory(const char* cause = "out of memory") const;

  /// Returns `work()`. If that runs out of memory, the error names this location.
  template <class Work>
  auto withMemoryErrorContext(const Work& work) const {
    try {
      return work();
    } catch (const OutOfMemory& error) {
      failForMemory(error.what());
    } catch (const std::bad_alloc&) {
      failForMemory();
    }
  }
};

/// An op applied to values.
struct Node {
  std::shared_ptr<const Op> op;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  SourceLocation location;

  /// The op as a T, or null if it is of another type.
  template <class T>
  const T* as() const {
    return dynamic_cast<const T*>(op.get());
  }
};

/// What is known about a value before any batch runs.
struct ValueInfo {
  static constexpr int kNone = -1;

  TensorType type;
  int slot = kNone;       // The slot's index, for an input of the network.
  int parameter = kNone;  // The parameter's index. Values with neither are outputs of nodes.
  bool onHost = false;
  bool isTrained = false;
  bool isPinned = false;  // It is read after the step, so it is neither fused away nor overwritten.
  bool isSeeded = false;  // It gets a gradient from outside the graph.
  std::vector<IdLimit> idLimits;
};

struct Graph;

/// A handle with which layers build the graph, as in `map(fn::Tanh{}, matmul(x, w) + y)`.
struct Value {
  Graph* graph = nullptr;
  ValueId id = 0;

  ValueInfo& info() const;
  TensorType type() const { return info().type; }
  int64_t width() const { return info().type.width; }
};

/// The computation graph of a network, with its nodes in topological order.
struct Graph {
  std::vector<ValueInfo> values;
  std::vector<Node> nodes;
  SourceLocation location;  // Given to the nodes that are added next.

  /// Adds a value that has no producer yet.
  Value addValue(ValueInfo info);
  Value addSlot(int slot, TensorType type);
  Value addParameter(int index, const Parameter& parameter);
  /// Refuses outputs of which not even one row would fit in memory.
  std::vector<Value> addNode(std::shared_ptr<const Op> op, const std::vector<Value>& inputs,
                             const std::vector<TensorType>& outputs);
};

inline ValueInfo& Value::info() const { return graph->values[id]; }

/// Adds a node with one output.
template <class T>
Value emit(T op, const std::vector<Value>& inputs, TensorType output) {
  return inputs[0].graph->addNode(std::make_shared<T>(std::move(op)), inputs, {output})[0];
}

}  // namespace paddle
