#pragma once

#include <unordered_map>

#include "core/program/runtime/graphs/graph.h"
#include "core/program/runtime/streams/streams.h"

namespace launchlab::runtime {

/// Added to the numbers of the streams that run branches, which are not the program's own.
inline constexpr uint64_t firstBranchNumber = uint64_t{1} << 62;

/// A graph as it was when it was instantiated, with the changes made to it since.
class Executable {
 public:
  Executable(const Graph& graph, uint64_t flags);

  [[nodiscard]] uint64_t flags() const { return m_flags; }
  /// Its own copy of a node of the graph that it was made from. Refuses the call for any other.
  Node& twinOf(Call& call, cudaGraphNode_t original);
  [[nodiscard]] const Graph& graph() const { return *m_graph; }
  /// Branches go to streams of their own, so that nodes with no path between them are unordered, as on a GPU.
  void launch(Call& call, Stream& stream);
  void releaseStreams(Streams& streams);

 private:
  /// Takes the branches' streams from `nextBranch` on.
  void enqueue(Call& call, const Graph& graph, Stream& stream, size_t& nextBranch);
  void perform(Call& call, const Node& node, Stream& stream, size_t& nextBranch);

  std::shared_ptr<Graph> m_graph;
  uint64_t m_flags;
  std::unordered_map<uint64_t, Node*> m_twins;
  std::vector<Stream*> m_branches;
  /// A launch waits for the one before, whatever its stream.
  Mark m_lastLaunch;
};

Executable& executableOf(Call& call, cudaGraphExec_t handle);

/// Gives the nodes of `graph` the parameters of their likes in `newer`, if the two have the same shape.
cudaGraphExecUpdateResultInfo updateGraph(const Graph& graph, const Graph& newer);

}  // namespace launchlab::runtime
