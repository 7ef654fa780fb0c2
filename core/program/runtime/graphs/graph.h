#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/program/runtime/call.h"
#include "core/program/runtime/streams/work.h"

namespace launchlab::runtime {

class Graph;
class GraphAllocation;

/// What a node does. Its type says which members count.
struct Operation {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  Work work;
  cudaEvent_t event = nullptr;
  std::shared_ptr<Graph> child;
  std::shared_ptr<GraphAllocation> allocation;
  /// What an allocation node gives, or a free node frees.
  void* memory = nullptr;
  /// As the program gave them, where it did.
  std::optional<cudaMemcpy3DParms> copyParameters;
};

struct Node {
  Graph* graph = nullptr;
  /// No other node has had it. `original` is that of the node which this is a clone of.
  uint64_t serial = 0;
  uint64_t original = 0;
  Operation operation;
  std::map<cudaKernelNodeAttrID, cudaKernelNodeAttrValue> attributes;
  std::vector<Node*> dependencies;
  std::vector<Node*> dependents;
  bool isEnabled = true;

  [[nodiscard]] cudaGraphNode_t handle() { return reinterpret_cast<cudaGraphNode_t>(this); }
};

/// Nodes, in the order in which they were added, and their edges. The context's lock guards all graphs.
class Graph {
 public:
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  /// Null for a handle that is none's.
  static Graph* find(cudaGraph_t handle);
  static Node* find(cudaGraphNode_t handle);
  [[nodiscard]] cudaGraph_t handle() { return reinterpret_cast<cudaGraph_t>(this); }

  Node& add(Operation operation, std::span<Node* const> dependencies);
  void remove(Node& node);
  static void link(Node& from, Node& to);
  static void unlink(Node& from, Node& to);

  [[nodiscard]] const std::vector<std::unique_ptr<Node>>& nodes() const { return m_nodes; }
  /// Each after those that it depends on. Nodes in or after a cycle are left out.
  [[nodiscard]] std::vector<Node*> inOrder() const;
  /// With its child graphs.
  [[nodiscard]] std::shared_ptr<Graph> clone() const;
  /// Its own nodes and those of its child graphs.
  [[nodiscard]] std::vector<Node*> allNodes() const;
  [[nodiscard]] bool hasMemoryNodes() const;

 private:
  std::vector<std::unique_ptr<Node>> m_nodes;
};

/// Each refuses the call for a handle that is not, or no longer, such a thing's.
Graph& graphOf(Call& call, cudaGraph_t handle);
Node& nodeOf(Call& call, cudaGraphNode_t handle);
Node& nodeOf(Call& call, cudaGraphNode_t handle, cudaGraphNodeType type);
/// Distinct nodes of this graph.
std::vector<Node*> nodesOf(Call& call, const Graph& graph, const cudaGraphNode_t* handles, size_t count);

/// Keeps it for the program, until cudaGraphDestroy.
cudaGraph_t handOver(Call& call, std::shared_ptr<Graph> graph);
void destroyGraph(Call& call, Graph& graph);

/// Fails the call, and says why: "cudaGraphLaunch <why>."
[[noreturn]] void refuseForGraph(Call& call, cudaError_t error, std::string_view why, std::string fix);

}  // namespace launchlab::runtime
