#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace paddle {

/// The edges of a directed graph whose nodes are names.
using NameEdges = std::multimap<std::string, std::string>;

/// The nodes on `stack`, and all that can be reached from them.
inline std::set<std::string> reachableFrom(std::vector<std::string> stack, const NameEdges& edges) {
  std::set<std::string> reached(stack.begin(), stack.end());
  while (!stack.empty()) {
    const auto [first, last] = edges.equal_range(stack.back());
    stack.pop_back();
    for (auto edge = first; edge != last; ++edge) {
      if (reached.insert(edge->second).second) stack.push_back(edge->second);
    }
  }
  return reached;
}

}  // namespace paddle
