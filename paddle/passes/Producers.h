#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// Which node makes each value, for a pass that merges nodes into their readers.
class Producers {
 public:
  explicit Producers(Graph& graph)
      : graph_(graph), nodes_(graph.values.size()), readers_(graph.values.size()) {
    for (Node& node : graph.nodes) {
      for (const ValueId input : node.inputs) ++readers_[input];
      for (const ValueId output : node.outputs) nodes_[output] = &node;
    }
  }

  /// Null for a slot or a parameter.
  Node* of(ValueId value) const { return nodes_[value]; }

  /// The node that makes `value`, if it is a T and nothing but one reader needs to see the value.
  template <class T>
  Node* ofPrivate(ValueId value) const {
    Node* node = nodes_[value];
    const bool isPrivate = readers_[value] == 1 && !graph_.values[value].isPinned;
    return node && isPrivate && node->as<T>() ? node : nullptr;
  }

 private:
  const Graph& graph_;
  std::vector<Node*> nodes_;
  std::vector<int> readers_;
};

}  // namespace paddle
