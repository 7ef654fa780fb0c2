// Making graphs, and reading and changing their edges.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iomanip>

#include "core/program/runtime/graphs/graph.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

/// With no array, it gives the count. Spare places become null, and the count says how many were filled.
void listNodes(const std::vector<Node*>& nodes, cudaGraphNode_t* handles, cudaGraphEdgeData* edges, size_t* count) {
  require(count != nullptr && (edges == nullptr || handles != nullptr));
  for (size_t index = 0; handles != nullptr && index < *count; ++index) {
    handles[index] = index < nodes.size() ? nodes[index]->handle() : nullptr;
    if (edges != nullptr) edges[index] = {};
  }
  *count = handles != nullptr ? std::min(*count, nodes.size()) : nodes.size();
}

std::vector<Node*> ownNodes(const Graph& graph, bool onlyRoots) {
  std::vector<Node*> nodes;
  for (const auto& node : graph.nodes())
    if (!onlyRoots || node->dependencies.empty()) nodes.push_back(node.get());
  return nodes;
}

/// An edge's data can only loosen it, so every edge is taken as a whole dependency.
void changeEdges(Call& call, cudaGraph_t handle, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count,
                 bool adds) {
  const Graph& graph = graphOf(call, handle);
  require(count == 0 || (from != nullptr && to != nullptr));
  for (size_t index = 0; index < count; ++index) {
    const std::vector<Node*> ends = nodesOf(call, graph, std::array{from[index], to[index]}.data(), 2);
    require((std::ranges::count(ends[1]->dependencies, ends[0]) == 0) == adds);
    (adds ? Graph::link : Graph::unlink)(*ends[0], *ends[1]);
  }
}

std::string dotLabelOf(const Operation& operation) {
  switch (operation.type) {
    case cudaGraphNodeTypeGraph: return "child graph";
    case cudaGraphNodeTypeEmpty: return "empty";
    case cudaGraphNodeTypeWaitEvent: return "wait for an event";
    case cudaGraphNodeTypeEventRecord: return "record an event";
    case cudaGraphNodeTypeMemAlloc: return "allocate";
    case cudaGraphNodeTypeMemFree: return "free";
    case cudaGraphNodeTypeMemcpy: return "copy";
    case cudaGraphNodeTypeMemset: return "fill";
    case cudaGraphNodeTypeHost: return "host function";
    default: return operation.work.label;
  }
}

void writeDot(std::ostream& out, const Graph& graph) {
  for (const auto& node : graph.nodes()) {
    out << 'n' << node->serial << " [label=" << std::quoted(dotLabelOf(node->operation)) << "];\n";
    for (const Node* dependency : node->dependencies)
      out << fmt::format("n{} -> n{};\n", dependency->serial, node->serial);
    if (!node->operation.child) continue;
    out << fmt::format("subgraph cluster_{} {{\n", node->serial);
    writeDot(out, *node->operation.child);
    out << "}\n";
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return enter({__func__}, [&](Call& call) {
    require(graph != nullptr && flags == 0);
    *graph = handOver(call, std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return enter({__func__}, [&](Call& call) { destroyGraph(call, graphOf(call, graph)); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  return enter({__func__}, [&](Call& call) {
    const Graph& graph = graphOf(call, original);
    require(clone != nullptr);
    if (graph.hasMemoryNodes())
      refuseForGraph(call, cudaErrorNotSupported, "cannot copy a graph that allocates or frees memory",
                     "Build it again");
    *clone = handOver(call, graph.clone());
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  return enter({__func__}, [&](Call& call) {
    const std::vector<Node*> nodes = graphOf(call, clone).allNodes();
    const auto twin = std::ranges::find(nodes, nodeOf(call, original).serial, &Node::original);
    require(twin != nodes.end());
    answer(found, (*twin)->handle());
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return enter({__func__}, [&](Call& call) { answer(type, nodeOf(call, node).operation.type); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return enter({__func__},
               [&](Call& call) { listNodes(ownNodes(graphOf(call, graph), false), nodes, nullptr, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return enter({__func__}, [&](Call& call) { listNodes(ownNodes(graphOf(call, graph), true), nodes, nullptr, count); });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
  return enter({__func__}, [&](Call& call) {
    require(count != nullptr && (from == nullptr) == (to == nullptr));
    std::vector<Node*> starts, ends;
    for (const auto& node : graphOf(call, graph).nodes()) {
      starts.insert(starts.end(), node->dependencies.begin(), node->dependencies.end());
      ends.resize(starts.size(), node.get());
    }
    size_t room = *count;
    listNodes(starts, from, edges, &room);
    listNodes(ends, to, edges, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
  return enter({__func__}, [&](Call& call) { listNodes(nodeOf(call, node).dependencies, nodes, edges, count); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return enter({__func__}, [&](Call& call) { listNodes(nodeOf(call, node).dependents, nodes, edges, count); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*edges*/, size_t count) {
  return enter({__func__}, [&](Call& call) { changeEdges(call, graph, from, to, count, true); });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* /*edges*/, size_t count) {
  return enter({__func__}, [&](Call& call) { changeEdges(call, graph, from, to, count, false); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  return enter({__func__}, [&](Call& call) {
    Node& node = nodeOf(call, handle);
    node.graph->remove(node);
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t handle, const char* path, unsigned /*details*/) {
  return enter({__func__}, [&](Call& call) {
    const Graph& graph = graphOf(call, handle);
    require(path != nullptr);
    std::ofstream file(path);
    writeDot(file << "digraph dot {\n", graph);
    require((file << "}\n").flush().good(), cudaErrorOperatingSystem);
  });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
