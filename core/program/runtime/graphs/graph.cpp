#include "core/program/runtime/graphs/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/program/runtime/context.h"

namespace launchlab::runtime {
namespace {

/// What tells a handle from a stale one.
struct LiveHandles {
  std::unordered_set<const void*> graphs;
  std::unordered_set<const void*> nodes;
  uint64_t lastSerial = 0;
};

LiveHandles& liveHandles() {
  static LiveHandles live;
  return live;
}

struct ProgramGraphs : Part {
  explicit ProgramGraphs(Context& /*context*/) {}

  std::map<Graph*, std::shared_ptr<Graph>> owned;
};

}  // namespace

Graph::Graph() { liveHandles().graphs.insert(this); }

Graph::~Graph() {
  liveHandles().graphs.erase(this);
  for (const auto& node : m_nodes) liveHandles().nodes.erase(node.get());
}

Graph* Graph::find(cudaGraph_t handle) {
  return liveHandles().graphs.contains(handle) ? reinterpret_cast<Graph*>(handle) : nullptr;
}

Node* Graph::find(cudaGraphNode_t handle) {
  return liveHandles().nodes.contains(handle) ? reinterpret_cast<Node*>(handle) : nullptr;
}

Node& Graph::add(Operation operation, std::span<Node* const> dependencies) {
  Node& node = *m_nodes.emplace_back(std::make_unique<Node>());
  node.graph = this;
  node.serial = ++liveHandles().lastSerial;
  node.operation = std::move(operation);
  liveHandles().nodes.insert(&node);
  for (Node* dependency : dependencies) link(*dependency, node);
  return node;
}

void Graph::remove(Node& node) {
  for (Node* dependency : node.dependencies) std::erase(dependency->dependents, &node);
  for (Node* dependent : node.dependents) std::erase(dependent->dependencies, &node);
  liveHandles().nodes.erase(&node);
  m_nodes.erase(std::ranges::find(m_nodes, &node, &std::unique_ptr<Node>::get));
}

void Graph::link(Node& from, Node& to) {
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
}

void Graph::unlink(Node& from, Node& to) {
  std::erase(from.dependents, &to);
  std::erase(to.dependencies, &from);
}

std::vector<Node*> Graph::inOrder() const {
  std::vector<Node*> order;
  std::unordered_map<const Node*, size_t> reached;
  for (const auto& node : m_nodes)
    if (node->dependencies.empty()) order.push_back(node.get());
  for (size_t next = 0; next < order.size(); ++next)
    for (Node* dependent : order[next]->dependents)
      if (++reached[dependent] == dependent->dependencies.size()) order.push_back(dependent);
  return order;
}

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> twins;
  for (const auto& node : m_nodes) {
    Node& twin = copy->add(node->operation, {});
    twin.original = node->serial;
    twin.attributes = node->attributes;
    if (twin.operation.child) twin.operation.child = twin.operation.child->clone();
    twins[node.get()] = &twin;
  }
  for (const auto& node : m_nodes)
    for (const Node* dependency : node->dependencies) link(*twins[dependency], *twins[node.get()]);
  return copy;
}

std::vector<Node*> Graph::allNodes() const {
  std::vector<Node*> all;
  for (const auto& node : m_nodes) {
    all.push_back(node.get());
    if (node->operation.child) std::ranges::copy(node->operation.child->allNodes(), std::back_inserter(all));
  }
  return all;
}

bool Graph::hasMemoryNodes() const {
  return std::ranges::any_of(allNodes(), [](const Node* node) {
    return node->operation.type == cudaGraphNodeTypeMemAlloc || node->operation.type == cudaGraphNodeTypeMemFree;
  });
}

Graph& graphOf(Call& call, cudaGraph_t handle) {
  Graph* graph = Graph::find(handle);
  if (graph == nullptr)
    refuseForGraph(call, cudaErrorInvalidValue, "is given a graph that was never made, or has been destroyed",
                   "Pass one from cudaGraphCreate, or from a cudaStreamEndCapture that succeeded");
  return *graph;
}

Node& nodeOf(Call& call, cudaGraphNode_t handle) {
  Node* node = Graph::find(handle);
  if (node == nullptr)
    refuseForGraph(call, cudaErrorInvalidValue, "is given a node that was never added, or has been destroyed",
                   "Keep a graph for as long as its nodes are used");
  return *node;
}

Node& nodeOf(Call& call, cudaGraphNode_t handle, cudaGraphNodeType type) {
  Node& node = nodeOf(call, handle);
  require(node.operation.type == type);
  return node;
}

std::vector<Node*> nodesOf(Call& call, const Graph& graph, const cudaGraphNode_t* handles, size_t count) {
  require(count == 0 || handles != nullptr);
  std::vector<Node*> nodes;
  std::unordered_set<Node*> seen;
  for (cudaGraphNode_t handle : std::span(handles, count)) {
    Node* node = nodes.emplace_back(&nodeOf(call, handle));
    if (node->graph != &graph)
      refuseForGraph(call, cudaErrorInvalidValue, "names a node of another graph", "Depend only on this graph's nodes");
    if (!seen.insert(node).second)
      refuseForGraph(call, cudaErrorInvalidValue, "names a dependency twice", "List each node once");
  }
  return nodes;
}

cudaGraph_t handOver(Call& call, std::shared_ptr<Graph> graph) {
  Graph* kept = graph.get();
  call.context.part<ProgramGraphs>().owned.emplace(kept, std::move(graph));
  return kept->handle();
}

void destroyGraph(Call& call, Graph& graph) { require(call.context.part<ProgramGraphs>().owned.erase(&graph) != 0); }

void refuseForGraph(Call& call, cudaError_t error, std::string_view why, std::string fix) {
  call.refuse(error, Finding{.kind = FindingKind::Refused,
                             .message = fmt::format("{} {}.", call.name(), why),
                             .fixes = {{.label = std::move(fix)}}});
}

}  // namespace launchlab::runtime
