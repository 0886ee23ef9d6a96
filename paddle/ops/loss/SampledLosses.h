#pragma once

#include <optional>

#include "paddle/graph/Graph.h"

// Losses that score only a few classes for each sample, so that their cost does not grow with the
// number of classes. Only the weight rows that are read get a gradient. A bias of width 1 is
// treated the same way; a bias that is a single row gets a dense gradient.

namespace paddle {

/// score(r) = Σₖ features[k] · (row r of weights[k]) + bias[r]
struct ClassScorer {
  std::vector<Value> features;
  std::vector<Value> weights;
  std::optional<Value> bias;
};

/// Hierarchical softmax (Morin and Bengio, 2005), v1's hsigmoid: the sum of the logistic losses
/// along the path to each row's label. The tree is a binary heap whose leaves are the classes, and
/// a weight has a row for each of its `classes` − 1 inner nodes.
Value hierarchicalSoftmaxLoss(const ClassScorer& scorer, Value labels, int32_t classes);

struct NoiseDistribution {
  int32_t classes = 0;
  int sampleCount = 0;
  std::vector<double> distribution;  // Empty if it is uniform.
};

/// Noise-contrastive estimation (Gutmann and Hyvärinen, 2010): Σ ln(1 + B/o) over a row's true
/// classes plus Σ ln(1 + o/B) over its noise samples. o = σ(score), and B is the expected count of
/// the class among those samples. `labels` may be sparse.
Value nceLoss(const ClassScorer& scorer, Value labels, NoiseDistribution noise);

}  // namespace paddle
