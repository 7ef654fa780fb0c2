#include "core/program/runtime/graphs/operations.h"

#include "core/program/runtime/context.h"
#include "core/program/runtime/graphs/graph_memory.h"
#include "core/program/runtime/kernels/kernels.h"
#include "core/program/runtime/memory/transfers.h"

namespace launchlab::runtime {
namespace {

/// Findings then cite the line that made the node, and not the one that launched its graph.
Operation citing(Call& call, cudaGraphNodeType type, Work work, const char* label) {
  if (work.site == nullptr) work.site = &call.site();
  if (work.label.empty()) work.label = label;
  return {type, std::move(work)};
}

cudaPitchedPtr pitchedPointerOf(const Pitched& side, const Extent& extent) {
  const uint64_t pitch = std::max(side.pitch, extent.width);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it was the program's pointer
  return {reinterpret_cast<void*>(side.address), pitch, extent.width,
          side.slicePitch != 0 && pitch != 0 ? side.slicePitch / pitch : extent.rows};
}

}  // namespace

Operation kernelOperation(Call& call, const cudaKernelNodeParams* launch, const Node* node) {
  require(launch != nullptr);
  std::vector<cudaLaunchAttribute> attributes;
  if (node != nullptr)
    for (const auto& [id, value] : node->attributes) attributes.push_back({.id = id, .val = value});
  return citing(call, cudaGraphNodeTypeKernel, kernelWork(call, *launch, attributes), "a graph's kernel");
}

Operation copyOperation(Call& call, const cudaMemcpy3DParms* copy) {
  require(copy != nullptr);
  Operation made = citing(call, cudaGraphNodeTypeMemcpy, copyWork(call, copyOf(call, *copy)), "a graph's copy");
  made.copyParameters = *copy;
  return made;
}

Operation copyOperation(Call& call, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return citing(call, cudaGraphNodeTypeMemcpy, copyWork(call, {to, from, {bytes}, kind}), "a graph's copy");
}

Operation fillOperation(Call& call, const cudaMemsetParams* fill) {
  require(fill != nullptr);
  const unsigned size = fill->elementSize;
  if (size != 1 && size != 2 && size != 4)
    refuseForGraph(call, cudaErrorInvalidValue, "takes elements of 1, 2 or 4 bytes, not " + std::to_string(size),
                   "Fill a wider type as 4-byte elements, and multiply the width to match");
  const Extent extent{saturatingMultiply(fill->width, size), fill->height};
  return citing(call, cudaGraphNodeTypeMemset,
                fillWork(call, {{fill->dst, fill->height > 1 ? fill->pitch : extent.width}, extent, fill->value, size}),
                "a graph's fill");
}

Operation hostOperation(Call& call, const cudaHostNodeParams* function) {
  require(function != nullptr && function->fn != nullptr);
  return citing(call, cudaGraphNodeTypeHost, hostFunctionWork(function->fn, function->userData),
                "a graph's host function");
}

Operation childOperation(Call& call, cudaGraph_t child) {
  const Graph& graph = graphOf(call, child);
  if (graph.hasMemoryNodes())
    refuseForGraph(call, cudaErrorNotSupported, "cannot copy a graph that allocates or frees memory",
                   "Allocate in the parent graph");
  return {.type = cudaGraphNodeTypeGraph, .child = graph.clone()};
}

Operation eventOperation(Call& /*call*/, cudaGraphNodeType type, cudaEvent_t event) {
  require(event != nullptr);
  return {.type = type, .event = event};
}

Operation anyOperation(Call& call, cudaGraphNodeParams* parameters, const Node* node) {
  require(parameters != nullptr);
  // Each second version of a struct has the members of the first.
  switch (parameters->type) {
    case cudaGraphNodeTypeEmpty: return {};
    case cudaGraphNodeTypeKernel:
      return kernelOperation(call, reinterpret_cast<cudaKernelNodeParams*>(&parameters->kernel), node);
    case cudaGraphNodeTypeMemcpy: return copyOperation(call, &parameters->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return fillOperation(call, reinterpret_cast<cudaMemsetParams*>(&parameters->memset));
    case cudaGraphNodeTypeHost: return hostOperation(call, reinterpret_cast<cudaHostNodeParams*>(&parameters->host));
    case cudaGraphNodeTypeWaitEvent: return eventOperation(call, parameters->type, parameters->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return eventOperation(call, parameters->type, parameters->eventRecord.event);
    case cudaGraphNodeTypeGraph:
      if (parameters->graph.ownership != cudaGraphChildGraphOwnershipClone) call.unsupported("a moved child graph");
      return childOperation(call, parameters->graph.graph);
    case cudaGraphNodeTypeMemAlloc:
      require(node == nullptr);
      return allocationOperation(call, reinterpret_cast<cudaMemAllocNodeParams*>(&parameters->alloc));
    case cudaGraphNodeTypeMemFree: require(node == nullptr); return freeOperation(call, parameters->free.dptr);
    case cudaGraphNodeTypeConditional: call.unsupported("a conditional node");
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait: call.unsupported("an external semaphore");
    default: throw Refusal{cudaErrorInvalidValue};
  }
}

Operation capturedOperation(Work work) {
  switch (work.kind) {
    case Work::Kind::Kernel:
    case Work::Kind::Library: return {cudaGraphNodeTypeKernel, std::move(work)};
    case Work::Kind::Copy: return {cudaGraphNodeTypeMemcpy, std::move(work)};
    case Work::Kind::Fill: return {cudaGraphNodeTypeMemset, std::move(work)};
    case Work::Kind::HostFunction: return {cudaGraphNodeTypeHost, std::move(work)};
    default: return {cudaGraphNodeTypeEmpty, std::move(work)};
  }
}

cudaMemcpy3DParms copyParametersOf(const Operation& operation) {
  if (operation.copyParameters) return *operation.copyParameters;
  const auto& [to, from, extent, kind] = *static_cast<const Copy*>(operation.work.description.get());
  return {.srcPtr = pitchedPointerOf(from, extent),
          .dstPtr = pitchedPointerOf(to, extent),
          .extent = {extent.width, extent.rows, extent.slices},
          .kind = kind};
}

cudaMemsetParams fillParametersOf(const Operation& operation) {
  const auto& [to, extent, value, size] = *static_cast<const Fill*>(operation.work.description.get());
  return {pitchedPointerOf(to, extent).ptr, to.pitch, value, size, extent.width / size, extent.rows * extent.slices};
}

}  // namespace launchlab::runtime
