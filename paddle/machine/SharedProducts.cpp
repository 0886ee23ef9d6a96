#include "paddle/machine/SharedProducts.h"

#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Products.h"

namespace paddle {

SharedProducts::SharedProducts(const Graph& graph, Workers& workers) : workers_(workers) {
  for (const Node& node : graph.nodes) {
    for (const ValueId input : node.inputs) {
      const int parameter = graph.values[input].parameter;
      if (parameter != ValueInfo::kNone) layers_.emplace(parameter, &node.location);
    }
  }
  for (int worker = 0; worker < workers.size(); ++worker)
    gathered_.emplace_back(workers.device(worker));
}

void SharedProducts::multiply(std::span<Gradients> threads, std::span<Profile> profiles) {
  results_.clear();
  for (size_t i = 0; i < threads[0].size(); ++i) {
    const auto hasFactors = [i](const Gradients& own) { return own[i].factors().x.rows > 0; };
    if (std::ranges::any_of(threads, hasFactors))
      results_.push_back({i, threads[0][i].denseOutput()});
  }
  if (results_.empty()) return;

  workers_.run([&](Device& device, Partition share) {
    FactorStack& gathered = gathered_[share.index];
    for (const auto& [parameter, sink] : results_) {
      const Profile::Span span(profiles.empty() ? nullptr : &profiles[share.index],
                               Profile::Phase::kBackward, layers_.at(parameter));
      const Range rows = share.of(sink.rows);
      gathered.clear();
      for (const Gradients& gradients : threads) {
        const auto [x, dy] = gradients[parameter].factors();
        if (x.rows > 0) gathered.add({x.columnRange(rows), dy});
      }
      const auto [x, dy] = gathered.sum();
      device.run(
          kernel::Gemm{.a = x, .transposeA = true, .b = dy, .c = {sink.rowRange(rows), sink.adds}});
    }
  });
}

}  // namespace paddle
