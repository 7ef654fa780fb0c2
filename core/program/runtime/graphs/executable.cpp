#include "core/program/runtime/graphs/executable.h"

#include <algorithm>
#include <utility>

#include "core/program/runtime/context.h"
#include "core/program/runtime/graphs/graph_memory.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

struct Executables : Part {
  explicit Executables(Context& /*context*/) {}
  void reset() override { all.clear(); }

  std::map<cudaGraphExec_t, std::unique_ptr<Executable>> all;
};

bool hasCycle(const Graph& graph) {
  return graph.inOrder().size() != graph.nodes().size() || std::ranges::any_of(graph.nodes(), [](const auto& node) {
           return node->operation.child && hasCycle(*node->operation.child);
         });
}

void instantiate(Call& call, cudaGraphExec_t* place, cudaGraph_t handle, uint64_t flags) {
  const Graph& graph = graphOf(call, handle);
  require(place != nullptr && flags < 2 * cudaGraphInstantiateFlagUseNodePriority);
  if (hasCycle(graph))
    refuseForGraph(call, cudaErrorInvalidValue, "is given a graph whose nodes depend on one another in a circle",
                   "Remove a dependency that points back");
  auto made = std::make_unique<Executable>(graph, flags & ~uint64_t{cudaGraphInstantiateFlagUpload});
  *place = reinterpret_cast<cudaGraphExec_t>(made.get());
  call.context.part<Executables>().all.emplace(*place, std::move(made));
}

}  // namespace

Executable::Executable(const Graph& graph, uint64_t flags) : m_graph(graph.clone()), m_flags(flags) {
  for (Node* node : m_graph->allNodes()) m_twins[node->original] = node;
}

Node& Executable::twinOf(Call& call, cudaGraphNode_t original) {
  const auto twin = m_twins.find(nodeOf(call, original).serial);
  if (twin == m_twins.end())
    refuseForGraph(call, cudaErrorInvalidValue, "names a node that was not in the graph when it was instantiated",
                   "Pass a node of the graph that was given to cudaGraphInstantiate");
  return *twin->second;
}

void Executable::launch(Call& call, Stream& stream) {
  Streams& streams = call.context.streams;
  requireMemoryIsFree(call, *m_graph, (m_flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0);
  streams.await(stream, m_lastLaunch);
  size_t nextBranch = 0;
  enqueue(call, *m_graph, stream, nextBranch);
  m_lastLaunch = streams.mark(call, stream);
}

void Executable::enqueue(Call& call, const Graph& graph, Stream& stream, size_t& nextBranch) {
  Streams& streams = call.context.streams;
  const Mark start = streams.mark(call, stream);
  std::unordered_map<const Node*, Mark> ends;
  // The stream of each node that nothing has yet followed there. Null stands for the graph's start.
  std::unordered_map<const Node*, Stream*> tails{{nullptr, &stream}};
  const auto laneFor = [&](const Node& node) -> Stream& {
    const auto before = std::ranges::find_if(node.dependencies, [&](Node* other) { return tails.contains(other); });
    if (auto tail = tails.extract(before != node.dependencies.end() ? *before : nullptr)) return *tail.mapped();
    if (nextBranch == m_branches.size())
      m_branches.emplace_back(&streams.create(cudaStreamNonBlocking))->number += firstBranchNumber;
    streams.await(*m_branches[nextBranch], start);
    return *m_branches[nextBranch++];
  };
  const std::vector<Node*> order = graph.inOrder();
  for (const Node* node : order) {
    Stream& lane = laneFor(*node);
    for (const Node* dependency : node->dependencies) streams.await(lane, ends[dependency]);
    if (node->isEnabled) perform(call, *node, lane, nextBranch);
    ends[node] = streams.mark(call, lane);
    tails[node] = &lane;
  }
  for (const Node* node : order)
    if (node->dependents.empty()) streams.await(stream, ends[node]);
}

void Executable::perform(Call& call, const Node& node, Stream& stream, size_t& nextBranch) {
  const Operation& operation = node.operation;
  switch (operation.type) {
    case cudaGraphNodeTypeGraph: return enqueue(call, *operation.child, stream, nextBranch);
    case cudaGraphNodeTypeEventRecord: return recordEvent(call, operation.event, stream);
    case cudaGraphNodeTypeWaitEvent: return awaitEvent(call, stream, operation.event);
    case cudaGraphNodeTypeMemAlloc:
    case cudaGraphNodeTypeMemFree: return launchMemoryNode(call, operation, stream);
    default:
      if (operation.work.run) call.context.streams.submit(call, stream, operation.work);
  }
}

void Executable::releaseStreams(Streams& streams) {
  for (Stream* branch : std::exchange(m_branches, {})) streams.destroy(*branch);
}

Executable& executableOf(Call& call, cudaGraphExec_t handle) {
  const auto& all = call.context.part<Executables>().all;
  const auto found = all.find(handle);
  if (found == all.end())
    refuseForGraph(call, cudaErrorInvalidValue, "is given a graph that was never instantiated, or has been destroyed",
                   "Pass one from a cudaGraphInstantiate that succeeded");
  return *found->second;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) { instantiate(call, executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) { instantiate(call, executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(parameters != nullptr);
    parameters->errNode_out = nullptr;
    parameters->result_out = cudaGraphInstantiateError;
    instantiate(call, executable, graph, parameters->flags);
    parameters->result_out = cudaGraphInstantiateSuccess;
  });
}
LAUNCHLAB_PTSZ(cudaGraphInstantiateWithParams)

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return enter({__func__}, [&](Call& call) {
    executableOf(call, executable).releaseStreams(call.context.streams);
    call.context.part<Executables>().all.erase(executable);
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return enter({__func__}, [&](Call& call) { answer(flags, executableOf(call, executable).flags()); });
}

/// It only saves the first launch some time.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return enter({__func__}, [&](Call& call) {
    executableOf(call, executable);
    call.context.streams.resolve(call, stream);
  });
}
LAUNCHLAB_PTSZ(cudaGraphUpload)

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t target) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    Executable& executable = executableOf(call, handle);
    Stream& stream = call.context.streams.resolve(call, target);
    if (stream.capture) {
      stream.capture->invalidate();
      refuseForGraph(call, cudaErrorStreamCaptureUnsupported, "cannot launch into a stream that is being captured",
                     "Add the graph with cudaGraphAddChildGraphNode");
    }
    executable.launch(call, stream);
  });
}
LAUNCHLAB_PTSZ(cudaGraphLaunch)

/// Programs try it and instantiate again when it fails, so a failure is no mistake.
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
  return enter({__func__}, [&](Call& call) {
    answer(outcome, cudaGraphExecUpdateResultInfo{cudaGraphExecUpdateError});
    *outcome = updateGraph(executableOf(call, executable).graph(), graphOf(call, graph));
    require(outcome->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned isEnabled) {
  return enter({__func__}, [&](Call& call) {
    Node& twin = executableOf(call, executable).twinOf(call, node);
    require(twin.operation.type <= cudaGraphNodeTypeMemset);
    twin.isEnabled = isEnabled != 0;
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* isEnabled) {
  return enter({__func__}, [&](Call& call) {
    const Node& twin = executableOf(call, executable).twinOf(call, node);
    require(twin.operation.type <= cudaGraphNodeTypeMemset);
    answer(isEnabled, twin.isEnabled);
  });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
