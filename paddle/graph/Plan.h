#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

enum class Mode { kTrain, kTest };

/// A graph that is ready to run. Threads share it.
struct Plan {
  static constexpr int kNoBuffer = -1;

  struct Storage {
    bool wantsGradient = false;
    int valueBuffer = kNoBuffer;
    int gradientBuffer = kNoBuffer;
  };

  Graph graph;
  std::vector<Storage> storage;    // For each value.
  std::vector<int> backwardOrder;  // The nodes that have a gradient to pass on.
  int bufferCount = 0;
};

}  // namespace paddle
