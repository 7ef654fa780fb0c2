#include "core/program/runtime/graphs/graph_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/program/runtime/context.h"
#include "core/program/runtime/graphs/capture.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

struct GraphMemory : Part {
  explicit GraphMemory(Context& /*context*/) {}
  void reset() override {
    allocations.clear();
    used = mostUsed = reserved = mostReserved = 0;
  }

  std::map<uint64_t, std::weak_ptr<GraphAllocation>> allocations;
  /// What the program holds, and the most that it has held since the last trim.
  uint64_t used = 0, mostUsed = 0, reserved = 0, mostReserved = 0;
};

}  // namespace

/// Nodes and queued work share it. The memory goes with the last of them, unless the program holds it then.
class GraphAllocation {
 public:
  GraphAllocation(Context& context, Allocation& allocation)
      : address(allocation.address), bytes(allocation.bytes), m_context(context) {
    allocation.isNoLeak = allocation.isStreamOrdered = true;
  }
  GraphAllocation(const GraphAllocation&) = delete;
  GraphAllocation& operator=(const GraphAllocation&) = delete;
  ~GraphAllocation() {
    if (m_context.part<GraphMemory>().allocations.erase(address) == 0) return;
    if (!m_isHeld)
      m_context.memory.release(address, nullptr);
    else if (Allocation* kept = m_context.memory.find(address))
      kept->isNoLeak = false;
    setHeld(false);
  }

  [[nodiscard]] bool isHeld() const { return m_isHeld; }
  void setHeld(bool isHeld) {
    if (std::exchange(m_isHeld, isHeld) == isHeld) return;
    auto& all = m_context.part<GraphMemory>();
    all.used = isHeld ? all.used + bytes : all.used - bytes;
    all.mostUsed = std::max(all.mostUsed, all.used);
    all.reserved = std::max(all.reserved, all.used);
    all.mostReserved = std::max(all.mostReserved, all.reserved);
  }
  /// What it held is lost, so reading it afterwards is named.
  void forgetContents() const {
    sim::Region* region = m_context.gpu.memory().whole(address, bytes);
    if (region != nullptr && m_context.settings.checks) region->markAll(sim::neverWritten);
  }

  const uint64_t address;
  const uint64_t bytes;

 private:
  Context& m_context;
  bool m_isHeld = false;
};

namespace {

std::shared_ptr<GraphAllocation> graphAllocationAt(Call& call, uint64_t address) {
  const auto& allocations = call.context.part<GraphMemory>().allocations;
  const auto found = allocations.find(address);
  return found != allocations.end() ? found->second.lock() : nullptr;
}

Operation memoryOperation(Call& call, cudaGraphNodeType type, Allocation& allocation) {
  std::shared_ptr<GraphAllocation> shared = graphAllocationAt(call, allocation.address);
  if (!shared) {
    shared = std::make_shared<GraphAllocation>(call.context, allocation);
    shared->setHeld(type == cudaGraphNodeTypeMemFree);
    call.context.part<GraphMemory>().allocations[allocation.address] = shared;
  }
  return {.type = type, .allocation = shared, .memory = pointerTo(allocation.address)};
}

void giveBack(Call& call, const std::shared_ptr<GraphAllocation>& allocation, Stream* stream) {
  if (!allocation->isHeld())
    refuseForGraph(call, cudaErrorInvalidValue, "frees a graph's memory that is already free, or not yet allocated",
                   "Free it once after each launch of the graph that allocates it");
  allocation->setHeld(false);
  if (stream == nullptr) return allocation->forgetContents();
  call.context.streams.submit(call, *stream, {.run = [allocation](Running&) { allocation->forgetContents(); }});
}

uint64_t& graphMemoryFigure(Call& call, int device, cudaGraphMemAttributeType which) {
  requireDevice(call, device);
  auto& all = call.context.part<GraphMemory>();
  const std::array figures{&all.used, &all.mostUsed, &all.reserved, &all.mostReserved};
  require(static_cast<size_t>(which) < figures.size());
  return *figures.at(which);
}

}  // namespace

Operation allocationOperation(Call& call, cudaMemAllocNodeParams* wanted) {
  require(wanted != nullptr && wanted->bytesize != 0 && wanted->poolProps.allocType == cudaMemAllocationTypePinned);
  if (wanted->poolProps.location.type != cudaMemLocationTypeDevice) call.unsupported("a graph's host memory");
  requireDevice(call, wanted->poolProps.location.id);
  Operation made = memoryOperation(call, cudaGraphNodeTypeMemAlloc,
                                   call.context.memory.allocate(call, MemoryKind::Device, wanted->bytesize));
  wanted->dptr = made.memory;
  return made;
}

Operation freeOperation(Call& call, void* memory) {
  Allocation* allocation = call.context.memory.find(memory);
  if (allocation == nullptr || !allocation->isStreamOrdered || pointerTo(allocation->address) != memory)
    refuseForGraph(call, cudaErrorInvalidValue, "has a graph free memory that no graph allocated",
                   "Free it outside the graph");
  return memoryOperation(call, cudaGraphNodeTypeMemFree, *allocation);
}

cudaMemAllocNodeParams allocationParametersOf(const Operation& operation) {
  return {.poolProps = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}},
          .bytesize = operation.allocation->bytes,
          .dptr = operation.memory};
}

void captureAllocation(Call& call, Stream& stream, uint64_t address) {
  captureOperation(stream, memoryOperation(call, cudaGraphNodeTypeMemAlloc, *call.context.memory.find(address)));
}

void captureFree(Call& call, Stream& stream, void* memory) { captureOperation(stream, freeOperation(call, memory)); }

bool returnToGraph(Call& call, uint64_t address, Stream* stream) {
  const std::shared_ptr<GraphAllocation> allocation = graphAllocationAt(call, address);
  if (allocation) giveBack(call, allocation, stream);
  return allocation != nullptr;
}

void requireMemoryIsFree(Call& call, const Graph& graph, bool freesOnLaunch) {
  for (const auto& node : graph.nodes())
    if (!freesOnLaunch && node->operation.type == cudaGraphNodeTypeMemAlloc && node->operation.allocation->isHeld())
      refuseForGraph(call, cudaErrorInvalidValue,
                     "would allocate memory that the last launch allocated, and nothing freed",
                     "Free it first, or instantiate with cudaGraphInstantiateFlagAutoFreeOnLaunch");
}

void launchMemoryNode(Call& call, const Operation& operation, Stream& stream) {
  if (operation.type == cudaGraphNodeTypeMemFree) return giveBack(call, operation.allocation, &stream);
  operation.allocation->setHeld(true);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType which, void* value) {
  return enter({__func__},
               [&](Call& call) { answer(static_cast<uint64_t*>(value), graphMemoryFigure(call, device, which)); });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType which, void* value) {
  return enter({__func__}, [&](Call& call) {
    require(which == cudaGraphMemAttrUsedMemHigh || which == cudaGraphMemAttrReservedMemHigh);
    require(value != nullptr && *static_cast<uint64_t*>(value) == 0);
    graphMemoryFigure(call, device, which) = 0;
  });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return enter({__func__}, [&](Call& call) {
    graphMemoryFigure(call, device, cudaGraphMemAttrReservedMemCurrent) = call.context.part<GraphMemory>().used;
  });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
