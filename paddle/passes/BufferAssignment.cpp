#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

constexpr int kForever = std::numeric_limits<int>::max();

/// The live range of a value or a gradient. Of n nodes, node i runs forward at time i and backward
/// at time 2n − 1 − i.
struct Lifetime {
  int first;
  int last;
  const ValueInfo* value;
  int* buffer;
};

std::vector<Lifetime> lifetimesIn(Plan& plan) {
  const Graph& graph = plan.graph;
  const int count = static_cast<int>(graph.nodes.size());
  const auto backwardTime = [&](int node) { return 2 * count - 1 - node; };
  std::vector<bool> runsBackward(count);
  for (const int node : plan.backwardOrder) runsBackward[node] = true;

  // An alias keeps alive the value whose memory it shares.
  std::vector<ValueId> owner(graph.values.size());
  std::iota(owner.begin(), owner.end(), 0);
  std::vector<int> lastUse(graph.values.size());
  std::vector<int> firstGradient(graph.values.size(), kForever);
  for (int i = 0; i < count; ++i) {
    const Node& node = graph.nodes[i];
    if (node.op->aliasesInput()) owner[node.outputs[0]] = owner[node.inputs[0]];
    const auto use = [&](ValueId value) {
      const int time = graph.values[value].isPinned ? kForever
                       : runsBackward[i]            ? backwardTime(i)
                                                    : i;
      lastUse[owner[value]] = std::max(lastUse[owner[value]], time);
    };
    std::ranges::for_each(node.inputs, use);
    std::ranges::for_each(node.outputs, use);
    if (!runsBackward[i]) continue;
    for (const ValueId input : node.inputs) firstGradient[input] = backwardTime(i);
  }

  // The input of an op that is bypassed stands in for its output.
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (!node->op->mayBeBypassed()) continue;
    const ValueId x = node->inputs[0];
    const ValueId y = node->outputs[0];
    lastUse[owner[x]] = std::max(lastUse[owner[x]], lastUse[y]);
    firstGradient[x] =
        std::min(firstGradient[x], graph.values[y].isSeeded ? count : firstGradient[y]);
  }

  std::vector<Lifetime> lifetimes;
  for (int i = 0; i < count; ++i) {
    for (const ValueId value : graph.nodes[i].outputs) {
      Plan::Storage& storage = plan.storage[value];
      const ValueInfo* info = &graph.values[value];
      if (owner[value] == value)
        lifetimes.push_back({i, lastUse[value], info, &storage.valueBuffer});
      if (storage.needsGradient) {
        const int first = info->isSeeded ? count : firstGradient[value];
        lifetimes.push_back({first, backwardTime(i), info, &storage.gradientBuffer});
      }
    }
  }
  return lifetimes;
}

}  // namespace

void assignBuffers(Plan& plan, bool reuse) {
  std::vector<Lifetime> lifetimes = lifetimesIn(plan);
  std::ranges::stable_sort(lifetimes, {}, &Lifetime::first);

  // Only values of the same type and device share a buffer, so that none grows larger than its
  // users need. For each of those, the buffers are ordered by the time of their last use.
  std::map<std::pair<TensorType, bool>, std::multimap<int, int>> buffers;
  for (const Lifetime& lifetime : lifetimes) {
    std::multimap<int, int>& byLastUse = buffers[{lifetime.value->type, lifetime.value->onHost}];
    const auto firstBusy = byLastUse.lower_bound(lifetime.first);
    if (reuse && firstBusy != byLastUse.begin()) {
      const auto mostRecent = std::prev(firstBusy);
      *lifetime.buffer = mostRecent->second;
      byLastUse.erase(mostRecent);
    } else {
      *lifetime.buffer = plan.bufferCount++;
    }
    byLastUse.emplace(lifetime.last, *lifetime.buffer);
  }
}

}  // namespace paddle
