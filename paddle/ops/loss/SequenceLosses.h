#pragma once

#include "paddle/graph/Graph.h"

// Losses over whole sequences: CRF, CTC, LambdaRank and beam cross entropy. All run on the host.

namespace paddle {

// A linear-chain conditional random field over N tags, worked out on the host. A path scores
// start[first tag] + Σ x[t][tag t] + Σ transition[tag t − 1][tag t] + end[last tag]. The N + 2 rows
// of `weights` are start, end, and the transitions from each tag.

/// For each sequence, ln Σ exp(score of a path) − the score of its labels.
Value crfLoss(Value x, Value labels, Value weights);

/// The path with the highest score, as ids. Ties go to the lowest tag.
Value viterbiDecode(Value x, Value weights);

/// For each sequence, −ln Σ Π p[t][path t], over the paths that become its label when repeats are
/// merged and blanks then removed; 0 if there is no such path. `normByTimes` divides a sequence's
/// gradient by its length. It is worked out on the host.
Value ctcLoss(Value p, Value labels, int32_t blank, bool normByTimes);

/// Each sequence is a list of items, and each of its rows gets the list's NDCG over the first
/// `topK` ranks. That has no derivative. The gradient is LambdaRank's instead, over the pairs whose
/// better item is among the first `sortSize` (−1: all) by grade. It is worked out on the host.
Value lambdaRank(Value scores, Value relevance, int topK, int sortSize);

/// −ln softmax(scores of the paths in the beam)[gold path], one row for each sample. `expansions`
/// has three values for each choice: the candidates' scores, the selected positions in each list of
/// candidates, filled up with −1, and the gold position. It runs on the host.
Value crossEntropyOverBeam(const std::vector<Value>& expansions);

}  // namespace paddle
