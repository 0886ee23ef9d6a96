#pragma once

#include <optional>

#include "paddle/graph/Graph.h"

// Costs that score only a few rows of their tables for each sample, and whose work does not grow
// with the number of classes. Only those rows get a gradient. So it is with a bias that is a
// column; one that is a single row gets all of its own.

namespace paddle {

/// score(r) = Σₖ features[k] · (row r of tables[k]) + bias[r]
struct ClassScorer {
  std::vector<Value> features;
  std::vector<Value> weights;
  std::optional<Value> bias;
};

/// The logistic losses along the path to each row's label, in a binary heap whose leaves are the
/// classes. A table has a row for each of the `classes` − 1 inner nodes.
Value hierarchicalSoftmaxLoss(const ClassScorer& scorer, Value labels, int32_t classes);

struct NoiseDistribution {
  int32_t classes = 0;
  int sampleCount = 0;
  std::vector<double> distribution;  // Empty if it is uniform.
};

/// Σ ln(1 + B/o) over a row's true classes plus Σ ln(1 + o/B) over those that it draws, where
/// o = σ(score) and B is how often a row expects to draw the class. `labels` may be sparse.
Value nceLoss(const ClassScorer& scorer, Value labels, NoiseDistribution noise);

}  // namespace paddle
