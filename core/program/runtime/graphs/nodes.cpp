// Adding nodes, and reading and replacing their parameters.
#include "core/program/runtime/graphs/executable.h"
#include "core/program/runtime/graphs/graph_memory.h"
#include "core/program/runtime/graphs/operations.h"
#include "core/program/runtime/kernels/kernels.h"
#include "core/program/runtime/memory/transfers.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

/// `make` takes the call and the node that is being replaced, if any. It is called last, since it may allocate.
template <class Make>
void addNode(Call& call, cudaGraphNode_t* place, cudaGraph_t handle, const cudaGraphNode_t* dependencies, size_t count,
             const Make& make) {
  Graph& graph = graphOf(call, handle);
  require(place != nullptr);
  const std::vector<Node*> before = nodesOf(call, graph, dependencies, count);
  *place = graph.add(make(call, nullptr), before).handle();
}

template <class Make>
void replaceOperation(Call& call, Node& node, const Make& make) {
  Operation operation = make(call, &node);
  require(operation.type == node.operation.type);
  node.operation = std::move(operation);
}

template <class Make>
void replaceInExecutable(Call& call, cudaGraphExec_t executable, cudaGraphNode_t original, const Make& make) {
  Node& twin = executableOf(call, executable).twinOf(call, original);
  if (!twin.operation.child) return replaceOperation(call, twin, make);
  const Operation newer = make(call, &twin);
  require(newer.child && updateGraph(*twin.operation.child, *newer.child).result == cudaGraphExecUpdateSuccess);
}

const cudaKernelNodeParams& kernelParametersOf(Call& call, const Node& node) {
  if (node.operation.work.kind != Work::Kind::Kernel) call.unsupported("the parameters of a library's own kernel");
  return nodeParametersOf(node.operation.work);
}

void setKernelAttributes(Call& call, Node& node, std::map<cudaKernelNodeAttrID, cudaKernelNodeAttrValue> attributes) {
  const Node changed{.attributes = std::move(attributes)};
  if (node.operation.work.kind == Work::Kind::Kernel)
    node.operation = kernelOperation(call, &nodeParametersOf(node.operation.work), &changed);
  node.attributes = changed.attributes;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define LAUNCHLAB_MAKER(operation) [&](Call& call, [[maybe_unused]] const Node* node) { return operation; }

/// `operation` is an expression of `call`, `node` and the parameters, which come last.
#define LAUNCHLAB_ADD_NODE(name, operation, ...)                                                              \
  extern "C" cudaError_t name(cudaGraphNode_t* place, cudaGraph_t graph, const cudaGraphNode_t* dependencies, \
                              size_t count, __VA_ARGS__) {                                                    \
    const auto make = LAUNCHLAB_MAKER(operation);                                                             \
    return enter({__func__}, [&](Call& call) { addNode(call, place, graph, dependencies, count, make); });    \
  }

/// The same, with the calls that change such a node in a graph and in an instantiated one.
#define LAUNCHLAB_NODE(add, set, setInExecutable, operation, ...)                                           \
  LAUNCHLAB_ADD_NODE(add, operation, __VA_ARGS__)                                                           \
  extern "C" cudaError_t set(cudaGraphNode_t handle, __VA_ARGS__) {                                         \
    const auto make = LAUNCHLAB_MAKER(operation);                                                           \
    return enter({__func__}, [&](Call& call) { replaceOperation(call, nodeOf(call, handle), make); });      \
  }                                                                                                         \
  extern "C" cudaError_t setInExecutable(cudaGraphExec_t executable, cudaGraphNode_t handle, __VA_ARGS__) { \
    const auto make = LAUNCHLAB_MAKER(operation);                                                           \
    return enter({__func__}, [&](Call& call) { replaceInExecutable(call, executable, handle, make); });     \
  }

/// `value` is an expression of `call` and `node`.
#define LAUNCHLAB_NODE_QUERY(name, type, Place, value)                \
  extern "C" cudaError_t name(cudaGraphNode_t handle, Place* place) { \
    return enter({__func__}, [&](Call& call) {                        \
      const Node& node = nodeOf(call, handle, type);                  \
      answer(place, value);                                           \
    });                                                               \
  }

LAUNCHLAB_NODE(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
               kernelOperation(call, launch, node), const cudaKernelNodeParams* launch)
LAUNCHLAB_NODE(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
               copyOperation(call, copy), const cudaMemcpy3DParms* copy)
LAUNCHLAB_NODE(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
               copyOperation(call, to, from, bytes, kind), void* to, const void* from, size_t bytes,
               cudaMemcpyKind kind)
LAUNCHLAB_NODE(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
               cudaGraphExecMemcpyNodeSetParamsToSymbol,
               copyOperation(call, symbolAddress(call, symbol, offset, bytes), from, bytes, kind), const void* symbol,
               const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
LAUNCHLAB_NODE(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
               cudaGraphExecMemcpyNodeSetParamsFromSymbol,
               copyOperation(call, to, symbolAddress(call, symbol, offset, bytes), bytes, kind), void* to,
               const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)
LAUNCHLAB_NODE(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
               fillOperation(call, fill), const cudaMemsetParams* fill)
LAUNCHLAB_NODE(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
               hostOperation(call, function), const cudaHostNodeParams* function)
LAUNCHLAB_NODE(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent,
               eventOperation(call, cudaGraphNodeTypeEventRecord, event), cudaEvent_t event)
LAUNCHLAB_NODE(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
               eventOperation(call, cudaGraphNodeTypeWaitEvent, event), cudaEvent_t event)
LAUNCHLAB_ADD_NODE(cudaGraphAddChildGraphNode, childOperation(call, child), cudaGraph_t child)
LAUNCHLAB_ADD_NODE(cudaGraphAddMemAllocNode, allocationOperation(call, wanted), cudaMemAllocNodeParams* wanted)
LAUNCHLAB_ADD_NODE(cudaGraphAddMemFreeNode, freeOperation(call, memory), void* memory)

LAUNCHLAB_NODE_QUERY(cudaGraphKernelNodeGetParams, cudaGraphNodeTypeKernel, cudaKernelNodeParams,
                     kernelParametersOf(call, node))
LAUNCHLAB_NODE_QUERY(cudaGraphMemcpyNodeGetParams, cudaGraphNodeTypeMemcpy, cudaMemcpy3DParms,
                     copyParametersOf(node.operation))
LAUNCHLAB_NODE_QUERY(cudaGraphMemsetNodeGetParams, cudaGraphNodeTypeMemset, cudaMemsetParams,
                     fillParametersOf(node.operation))
LAUNCHLAB_NODE_QUERY(cudaGraphHostNodeGetParams, cudaGraphNodeTypeHost, cudaHostNodeParams,
                     *static_cast<const cudaHostNodeParams*>(node.operation.work.description.get()))
LAUNCHLAB_NODE_QUERY(cudaGraphChildGraphNodeGetGraph, cudaGraphNodeTypeGraph, cudaGraph_t,
                     node.operation.child->handle())
LAUNCHLAB_NODE_QUERY(cudaGraphEventRecordNodeGetEvent, cudaGraphNodeTypeEventRecord, cudaEvent_t, node.operation.event)
LAUNCHLAB_NODE_QUERY(cudaGraphEventWaitNodeGetEvent, cudaGraphNodeTypeWaitEvent, cudaEvent_t, node.operation.event)
LAUNCHLAB_NODE_QUERY(cudaGraphMemAllocNodeGetParams, cudaGraphNodeTypeMemAlloc, cudaMemAllocNodeParams,
                     allocationParametersOf(node.operation))

extern "C" {

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* place) {
  return enter({__func__}, [&](Call& call) {
    answer(static_cast<void**>(place), nodeOf(call, node, cudaGraphNodeTypeMemFree).operation.memory);
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* place, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                  size_t count) {
  const auto make = [](Call&, const Node*) { return Operation{}; };
  return enter({__func__}, [&](Call& call) { addNode(call, place, graph, dependencies, count, make); });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* place, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                             const cudaGraphEdgeData* /*edges*/, size_t count, cudaGraphNodeParams* parameters) {
  const auto make = LAUNCHLAB_MAKER(anyOperation(call, parameters));
  return enter({__func__}, [&](Call& call) { addNode(call, place, graph, dependencies, count, make); });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t handle, cudaGraphNodeParams* parameters) {
  const auto make = LAUNCHLAB_MAKER(anyOperation(call, parameters, node));
  return enter({__func__}, [&](Call& call) { replaceOperation(call, nodeOf(call, handle), make); });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                       cudaGraphNodeParams* parameters) {
  const auto make = LAUNCHLAB_MAKER(anyOperation(call, parameters, node));
  return enter({__func__}, [&](Call& call) { replaceInExecutable(call, executable, handle, make); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t handle,
                                                 cudaGraph_t child) {
  const auto make = LAUNCHLAB_MAKER(childOperation(call, child));
  return enter({__func__}, [&](Call& call) { replaceInExecutable(call, executable, handle, make); });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t handle, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue* value) {
  return enter({__func__}, [&](Call& call) {
    Node& node = nodeOf(call, handle, cudaGraphNodeTypeKernel);
    require(value != nullptr);
    auto attributes = node.attributes;
    attributes[id] = *value;
    setKernelAttributes(call, node, std::move(attributes));
  });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t handle, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue* value) {
  return enter({__func__}, [&](Call& call) {
    const auto& attributes = nodeOf(call, handle, cudaGraphNodeTypeKernel).attributes;
    answer(value, attributes.contains(id) ? attributes.at(id) : cudaKernelNodeAttrValue{});
  });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return enter({__func__}, [&](Call& call) {
    setKernelAttributes(call, nodeOf(call, to, cudaGraphNodeTypeKernel),
                        nodeOf(call, from, cudaGraphNodeTypeKernel).attributes);
  });
}
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
