#include <fmt/core.h>

#include "core/base/units.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/graphs/graph_memory.h"
#include "core/program/runtime/memory/pools.h"
#include "core/program/runtime/mistakes/pointer_findings.h"
#include "core/program/runtime/streams/scheduler.h"

namespace launchlab::runtime {
namespace {

constexpr uint64_t pitchAlignment = 512;

/// Null for no bytes, as in CUDA.
Allocation* allocateInto(Call& call, void** place, MemoryKind kind, uint64_t bytes, unsigned flags = 0) {
  require(place != nullptr);
  call.context.streams.requireNoCapture(call);
  *place = nullptr;
  if (bytes == 0) return nullptr;
  Allocation& allocation = call.context.memory.allocate(call, kind, bytes);
  allocation.flags = flags;
  *place = pointerTo(allocation.address);
  return &allocation;
}

size_t allocateRows(Call& call, void** place, uint64_t width, uint64_t rows) {
  const uint64_t pitch = roundUp(width, pitchAlignment);
  if (Allocation* allocation = allocateInto(call, place, MemoryKind::Device, saturatingMultiply(pitch, rows))) {
    allocation->pitch = pitch;
    allocation->rowBytes = width;
  }
  return pitch;
}

void freeNow(Call& call, const void* pointer, MemoryKind kind) {
  if (pointer == nullptr) return;
  const uint64_t address = freeable(call, pointer, kind).address;
  call.context.streams.waitForAll(call);
  // Another thread may have queued work meanwhile.
  call.context.streams.scheduler().guard().lift();
  if (!returnToGraph(call, address)) call.context.memory.release(address, &call.site());
}

void freeInStream(Call& call, void* pointer, cudaStream_t handle) {
  Stream& stream = call.context.streams.resolve(call, handle);
  if (pointer == nullptr) return;
  Allocation& allocation = freeable(call, pointer, MemoryKind::Device);
  if (stream.capture) return captureFree(call, stream, pointer);
  if (returnToGraph(call, allocation.address, &stream)) return;
  allocation.isNoLeak = true;
  allocation.freedAt = &call.site();
  const auto release = [&context = call.context, address = allocation.address, site = &call.site()](Running&) {
    context.memory.release(address, site);
  };
  call.context.streams.submit(call, stream, {.run = release});
}

Allocation& hostMemoryAt(Call& call, const void* pointer) {
  Allocation* allocation = call.context.memory.find(pointer);
  require(allocation != nullptr && allocation->isHostVisible());
  return *allocation;
}

}  // namespace

void* allocateInStream(Call& call, uint64_t bytes, cudaMemPool_t pool, cudaStream_t handle) {
  Stream& stream = call.context.streams.resolve(call, handle);
  auto& pools = call.context.part<Pools>();
  if (pool == nullptr) pool = pools.current;
  if (bytes == 0) return nullptr;
  // What streams have yet to free is to be had too.
  if (bytes > call.context.memory.bytesFree() || !pools.hasRoom(pool, bytes)) call.context.streams.scheduler().runAll();
  require(pools.hasRoom(pool, bytes), cudaErrorMemoryAllocation);
  Allocation& allocation = call.context.memory.allocate(call, MemoryKind::Device, bytes);
  allocation.isStreamOrdered = true;
  if (stream.capture)
    captureAllocation(call, stream, allocation.address);
  else
    pools.countAllocated(allocation.pool = pool, bytes);
  return pointerTo(allocation.address);
}

extern "C" {

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  return enter({__func__, Step::Kind::Allocate},
               [&](Call& call) { allocateInto(call, devPtr, MemoryKind::Device, size); });
}

cudaError_t cudaMallocPitch(void** devPtr, size_t* pitch, size_t width, size_t height) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require(pitch != nullptr);
    *pitch = allocateRows(call, devPtr, width, height);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitchedDevPtr, cudaExtent extent) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require(pitchedDevPtr != nullptr);
    void* rows = nullptr;
    const size_t pitch = allocateRows(call, &rows, extent.width, saturatingMultiply(extent.height, extent.depth));
    *pitchedDevPtr = {rows, pitch, extent.width, extent.height};
  });
}

cudaError_t cudaMallocManaged(void** devPtr, size_t size, unsigned flags) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    allocateInto(call, devPtr, MemoryKind::Managed, size, flags);
  });
}

cudaError_t cudaMallocHost(void** ptr, size_t size) {
  return enter({__func__, Step::Kind::Allocate},
               [&](Call& call) { allocateInto(call, ptr, MemoryKind::Pinned, size); });
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned flags) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require((flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)) == 0);
    if (sourceOf(call).edit.before.starts_with("cudaMallocHost")) call.rename("cudaMallocHost");
    allocateInto(call, pHost, MemoryKind::Pinned, size, flags);
  });
}

cudaError_t cudaMallocAsync(void** devPtr, size_t size, cudaStream_t hStream) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require(devPtr != nullptr);
    *devPtr = allocateInStream(call, size, nullptr, hStream);
  });
}

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned flags) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    const auto address = reinterpret_cast<uint64_t>(ptr);
    require(ptr != nullptr && size != 0 && flags < 2 * cudaHostRegisterReadOnly && isMapped(address, size));
    call.context.memory.registerHost(call, address, size).flags = flags;
  });
}

cudaError_t cudaFree(void* devPtr) {
  return enter({__func__, Step::Kind::Free}, [&](Call& call) { freeNow(call, devPtr, MemoryKind::Device); });
}

cudaError_t cudaFreeHost(void* ptr) {
  return enter({__func__, Step::Kind::Free}, [&](Call& call) { freeNow(call, ptr, MemoryKind::Pinned); });
}

cudaError_t cudaHostUnregister(void* ptr) {
  return enter({__func__, Step::Kind::Free}, [&](Call& call) {
    const Allocation* allocation = call.context.memory.find(ptr);
    require(allocation != nullptr, ptr != nullptr ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue);
    freeNow(call, ptr, MemoryKind::Registered);
  });
}

cudaError_t cudaFreeAsync(void* devPtr, cudaStream_t hStream) {
  return enter({__func__, Step::Kind::Free}, [&](Call& call) { freeInStream(call, devPtr, hStream); });
}

cudaError_t cudaHostGetDevicePointer(void** pDevice, void* pHost, unsigned flags) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(pDevice != nullptr && flags == 0);
    if (call.context.memory.find(pHost) == nullptr)
      call.refuse(
          cudaErrorInvalidValue,
          {.kind = FindingKind::HostPointer,
           .message = fmt::format("{} is given memory that is not pinned, which no kernel can reach.", call.name()),
           .fixes = {{"Allocate it as mapped memory", "cudaHostAlloc(&x, bytes, cudaHostAllocMapped);"}}});
    call.step.buffer = hostMemoryAt(call, pHost).name;
    *pDevice = pHost;
  });
}

cudaError_t cudaHostGetFlags(unsigned* pFlags, void* pHost) {
  return enter({__func__}, [&](Call& call) {
    require(pFlags != nullptr);
    *pFlags = hostMemoryAt(call, pHost).flags | cudaHostAllocMapped;
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return enter({__func__}, [&](Call& call) {
    const Allocations& memory = call.context.memory;
    if (free != nullptr) *free = memory.bytesFree();
    if (total != nullptr) *total = std::max(call.context.device.memoryBytes, memory.bytesFree() + memory.bytesInUse());
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return enter({__func__}, [&](Call& call) {
    require(attributes != nullptr);
    void* pointer = const_cast<void*>(ptr);
    const Allocation* allocation = call.context.memory.find(ptr);
    if (allocation == nullptr)
      *attributes = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, pointer};
    else if (allocation->kind == MemoryKind::Device)
      *attributes = {cudaMemoryTypeDevice, 0, pointer, nullptr};
    else
      *attributes = {allocation->kind == MemoryKind::Managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, pointer,
                     pointer};
  });
}

}  // extern "C"

LAUNCHLAB_PTSZ(cudaMallocAsync)
LAUNCHLAB_PTSZ(cudaFreeAsync)

}  // namespace launchlab::runtime
