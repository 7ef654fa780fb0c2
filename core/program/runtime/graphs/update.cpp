#include "core/program/runtime/graphs/executable.h"

namespace launchlab::runtime {
namespace {

using NodePairs = std::vector<std::pair<Node*, Node*>>;

std::vector<Node*> lastNodesOf(const Graph& graph) {
  std::vector<Node*> last;
  for (const auto& node : graph.nodes())
    if (node->dependents.empty()) last.push_back(node.get());
  return last;
}

/// CUDA pairs the last nodes in the order in which they were added, and then each pair's dependencies in their order.
cudaGraphExecUpdateResultInfo pairNodes(const Graph& graph, const Graph& newer, NodePairs& pairs) {
  const size_t first = pairs.size();
  std::unordered_map<Node*, Node*> partners;
  const auto pairUp = [&](const std::vector<Node*>& own, const std::vector<Node*>& others) {
    if (own.size() != others.size()) return false;
    for (size_t index = 0; index < own.size(); ++index) {
      const auto [partner, isNew] = partners.emplace(others[index], own[index]);
      if (partner->second != own[index]) return false;
      if (isNew) pairs.emplace_back(own[index], others[index]);
    }
    return true;
  };
  if (graph.nodes().size() != newer.nodes().size() || !pairUp(lastNodesOf(graph), lastNodesOf(newer)))
    return {cudaGraphExecUpdateErrorTopologyChanged};
  for (size_t next = first; next < pairs.size(); ++next) {
    const auto [own, other] = pairs[next];
    if (own->dependents.size() != other->dependents.size() || !pairUp(own->dependencies, other->dependencies))
      return {cudaGraphExecUpdateErrorTopologyChanged, other->handle()};
    if (own->operation.type != other->operation.type) return {cudaGraphExecUpdateErrorNodeTypeChanged, other->handle()};
  }
  for (size_t next = first, end = pairs.size(); next < end; ++next) {
    const auto [own, other] = pairs[next];
    if (!own->operation.child) continue;
    const cudaGraphExecUpdateResultInfo inner = pairNodes(*own->operation.child, *other->operation.child, pairs);
    if (inner.result != cudaGraphExecUpdateSuccess) return inner;
  }
  return {cudaGraphExecUpdateSuccess};
}

}  // namespace

cudaGraphExecUpdateResultInfo updateGraph(const Graph& graph, const Graph& newer) {
  NodePairs pairs;
  const cudaGraphExecUpdateResultInfo outcome = pairNodes(graph, newer, pairs);
  if (outcome.result != cudaGraphExecUpdateSuccess) return outcome;
  for (const auto& [own, other] : pairs) {
    if (own->operation.child) continue;
    own->operation = other->operation;
    own->attributes = other->attributes;
  }
  return outcome;
}

}  // namespace launchlab::runtime
