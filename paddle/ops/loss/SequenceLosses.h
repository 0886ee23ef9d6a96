#pragma once

#include "paddle/graph/Graph.h"

// Losses over whole sequences: CRF, CTC, LambdaRank and beam cross entropy. The last two run on the
// host.

namespace paddle {

/// The negative log-likelihood of each sequence under a linear-chain conditional random field
/// (Lafferty et al., 2001): ln Σ exp(score of a path) − the score of `labels`.
///
/// A path scores start[first tag] + Σ x[t][tag t] + Σ transition[tag t − 1][tag t] + end[last tag].
/// For N tags, `weights` has N + 2 rows: start, end, and the transitions from each tag.
Value crfLoss(Value x, Value labels, Value weights);

/// The path with the highest score under the same CRF, as ids. Ties go to the lowest tag.
Value viterbiDecode(Value x, Value weights);

/// Connectionist temporal classification (Graves et al., 2006). For each sequence,
/// −ln Σ Π p[t][path t], over the paths that collapse to its label when repeats are merged and
/// blanks removed; 0 if there is no such path. `normByTimes` divides a sequence's gradient by its
/// length.
Value ctcLoss(Value p, Value labels, int32_t blank, bool normByTimes);

/// LambdaRank (Burges et al., 2006). Each sequence is a list of items, and each of its rows outputs
/// the list's NDCG@topK. NDCG has no useful derivative, so the gradient is the lambdas of the pairs
/// whose better item is among the `sortSize` most relevant (−1 for all).
Value lambdaRank(Value scores, Value relevance, int topK, int sortSize);

/// v1's cross_entropy_over_beam: for each sample, the cross entropy of the gold path under a
/// softmax over the scores of the paths in the beam. `expansions` has three values for each
/// expansion of the beam: the candidates' scores, the selected positions in each list of
/// candidates, padded with −1, and the gold position.
Value crossEntropyOverBeam(const std::vector<Value>& expansions);

}  // namespace paddle
