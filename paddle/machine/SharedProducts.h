#pragma once

#include "paddle/graph/Profile.h"
#include "paddle/parameter/Gradient.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Multiplies the factors that CPU threads have left in their gradients. Each thread reads all
/// threads' factors and makes one range of the result's rows, which is the range that it then
/// updates. So a weight's gradient exists once, and never travels between cores.
class SharedProducts {
 public:
  SharedProducts(const Graph& graph, Workers& workers);

  /// The results go to the dense parts of the first thread. `profiles` may be empty.
  void multiply(std::span<Gradients> threads, std::span<Profile> profiles);

 private:
  struct Result {
    size_t parameter;
    OutputView sink;
  };

  Workers& workers_;
  std::map<size_t, const SourceLocation*> layers_;  // The first that reads each parameter.
  std::vector<FactorStack> gathered_;               // For each thread.
  std::vector<Result> results_;
};

}  // namespace paddle
