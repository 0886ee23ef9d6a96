#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

enum class Mode { kTrain, kTest };

/// A compiled graph: its nodes, the order of the backward pass, and the buffer of each value and
/// gradient. All replicas share it.
struct Plan {
  static constexpr int kNoBuffer = -1;

  struct Storage {
    bool needsGradient = false;
    int valueBuffer = kNoBuffer;
    int gradientBuffer = kNoBuffer;
  };

  Graph graph;
  std::vector<Storage> storage;    // For each value.
  std::vector<int> backwardOrder;  // The nodes whose `backward` runs.
  int bufferCount = 0;
};

}  // namespace paddle
