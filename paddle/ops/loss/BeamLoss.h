#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// −ln softmax(scores of the paths in the beam)[gold path], one row for each sample. `choices` has
/// three values for each choice: the candidates' scores, the selected positions in each list of
/// candidates, filled up with −1, and the gold position. It runs on the host.
Value crossEntropyOverBeam(const std::vector<Value>& choices);

}  // namespace paddle
